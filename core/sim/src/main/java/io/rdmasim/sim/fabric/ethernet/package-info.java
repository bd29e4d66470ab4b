/**
 * The switches of a RoCE fabric. This package builds on {@code fabric}, and uses {@code engine}, {@code wire}, {@code
 * event}, {@code observe} and {@code io.rdmasim.api}.
 *
 * <p>The hosts of one switch share a segment. Between switches, packets are routed over all shortest paths. As in an
 * EVPN, ARP is relayed to the address's owner and multicast is replicated at the first switch, so only the switches'
 * own advertisements are flooded.
 */
package io.rdmasim.sim.fabric.ethernet;
