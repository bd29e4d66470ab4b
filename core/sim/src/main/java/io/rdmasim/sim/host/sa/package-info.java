/** Clients of the subnet administrator, as in ib_sa: path queries, their cache, and multicast membership. */
package io.rdmasim.sim.host.sa;
