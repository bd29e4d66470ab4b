package io.rdmasim.sim.ulp.collective;

/**
 * The way from one rank to a rank on another machine.
 *
 * @param via the rank whose adapter sends, which is on the machine of {@code from}
 */
record Link(int from, int via, int to) {}
