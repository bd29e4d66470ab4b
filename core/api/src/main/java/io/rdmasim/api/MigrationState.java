package io.rdmasim.api;

/** ibv_mig_state. */
public enum MigrationState {
    /** No alternate path is in reserve. Setting it on an armed queue pair moves to the alternate path now. */
    MIGRATED,
    /** The queue pair becomes ARMED as soon as a packet shows that the peer has an alternate path too. */
    REARM,
    ARMED
}
