/** A host: what survives a crash ({@link Host}), what does not ({@link Kernel}), and the processes on top. */
package io.rdmasim.sim.host;
