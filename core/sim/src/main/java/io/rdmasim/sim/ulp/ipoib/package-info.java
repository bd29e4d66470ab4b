/** IP over InfiniBand, in datagram and connected mode, with ARP and an active-backup bond above it. */
package io.rdmasim.sim.ulp.ipoib;
