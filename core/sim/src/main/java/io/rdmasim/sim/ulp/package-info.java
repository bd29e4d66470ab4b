/**
 * Holds the upper-layer protocols, one in each subpackage, and the completion reader that they share. They may use the
 * kernel-side interfaces of {@code host}.
 */
package io.rdmasim.sim.ulp;
