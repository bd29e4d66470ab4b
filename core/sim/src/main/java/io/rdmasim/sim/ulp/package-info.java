/**
 * Holds the upper-layer protocols, one in each subpackage, and what they share: a completion reader, and TCP on the management network. They may use the
 * kernel-side interfaces of {@code host}.
 */
package io.rdmasim.sim.ulp;
