/** Follows the connections of a packet capture, one frame at a time and in bounded memory. */
package io.rdmasim.analysis.capture;
