/**
 * The switches of a RoCE fabric. The hosts of one switch share a segment; between switches packets are routed, over all
 * shortest paths. ARP is relayed to the address's owner and multicast is copied at its first switch, as in an EVPN, so
 * nothing is flooded but the switches' own adverts.
 */
package io.rdmasim.sim.fabric.ethernet;
