package io.rdmasim.sim.host.sa;

/** Whether a host remembers the paths that it has been told. */
public enum PathCaching {
    OFF,
    /** Paths are cached until the host's own port changes. */
    ON,
    /** Like {@code ON}, but a path is also forgotten when the administrator reports that the remote port has gone. */
    SUBSCRIBED
}
