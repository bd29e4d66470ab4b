/** A host's Ethernet ports: what the kernel's network stack does for RoCE. */
package io.rdmasim.sim.host.ethernet;
