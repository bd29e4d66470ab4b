/** A machine: what survives a crash ({@link Host} and its adapters), what does not ({@link Kernel}), and its processes. */
package io.rdmasim.sim.host;
