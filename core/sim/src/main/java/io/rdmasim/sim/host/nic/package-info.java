/**
 * Models the sending side of an adapter's port: paths, pacing, and waiting for link credit. It uses {@code engine},
 * {@code fabric}, {@code wire} and {@code event}.
 */
package io.rdmasim.sim.host.nic;
