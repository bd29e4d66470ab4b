package io.rdmasim.sim.subnet;

/**
 * How the subnet manager and administrator run.
 *
 * @param sweepInterval between light sweeps; 0 for none
 * @param queryTime what the administrator takes over each query
 */
public record SmSettings(
        int host, long sweepInterval, long smpTimeout, int smpRetries, int smpsInFlight, long queryTime) {}
