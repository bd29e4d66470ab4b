/**
 * Models what the kernel's network stack does for RoCE: interfaces, neighbour resolution and multicast membership. It
 * sends through {@code nic}, and uses the ports of {@code fabric} and the frames of {@code wire}.
 */
package io.rdmasim.sim.host.ethernet;
