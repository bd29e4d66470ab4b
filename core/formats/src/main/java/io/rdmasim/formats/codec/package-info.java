/** Converts packets, events and totals to and from protobuf. */
package io.rdmasim.formats.codec;
