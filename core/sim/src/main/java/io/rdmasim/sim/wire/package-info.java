/**
 * Packets, frames and MADs in their real wire formats. Inside a process a packet is an object, and is encoded only on
 * demand. This package uses {@code engine} and {@code io.rdmasim.api}.
 */
package io.rdmasim.sim.wire;
