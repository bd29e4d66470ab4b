/** Packets and MADs in their real layouts. Inside a process a packet is an object; bytes are made on demand. */
package io.rdmasim.sim.wire;
