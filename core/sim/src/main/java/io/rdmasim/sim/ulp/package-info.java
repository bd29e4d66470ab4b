/** Upper-layer protocols. They may use the host's kernel-side interfaces. */
package io.rdmasim.sim.ulp;
