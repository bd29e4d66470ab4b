/** The service that runs the nodes with subnet managers. */
package io.rdmasim.service.sm;
