package io.rdmasim.sim.host.sa;

/** Whether a host remembers the paths that it has been told. */
public enum PathCaching {
    OFF,
    /** Until its own port changes. */
    ON,
    /** Also until the administrator reports that the far port has gone. */
    SUBSCRIBED
}
