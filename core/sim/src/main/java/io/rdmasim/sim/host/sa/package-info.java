/**
 * Holds the clients of the subnet administrator, as in ib_sa: path queries, their cache, and multicast membership. They
 * send through {@code mad}, on the paths of {@code nic}.
 */
package io.rdmasim.sim.host.sa;
