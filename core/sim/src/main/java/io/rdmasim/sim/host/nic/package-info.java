/** The sending side of an adapter's port: paths, pacing, and waiting for credit. */
package io.rdmasim.sim.host.nic;
