/**
 * Models IP over InfiniBand, in datagram and connected mode, with ARP and an active-backup bond above it. It uses
 * {@code verbs}, {@code cm} and {@code sa} from {@code host}, and serves {@code rdmacm} as its address resolver.
 */
package io.rdmasim.sim.ulp.ipoib;
