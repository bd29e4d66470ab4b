package io.rdmasim.sim.event;

/** What a fault does to its targets. Analysis goes by this and never by a fault's name, so every fault states one. */
public enum FaultEffect {
    /** The processes of a host exit, and its kernel cleans up after them. */
    PROCESS_EXIT,
    /** The processes of a host are frozen, while its kernel goes on. */
    PROCESS_PAUSE,
    /** A host loses power, and with it all of its state. */
    HOST_POWER_LOSS,
    /** A switch loses power, and with it its tables. */
    SWITCH_POWER_LOSS,
    /** A host's adapter is removed. */
    DEVICE_REMOVAL,
    /** A host's IP address moves. */
    ADDRESS_CHANGE,
    /** A subnet manager's process exits. */
    MANAGER_EXIT,
    /** Cables are pulled. */
    CABLE_PULL,
    /** Cables that were pulled are put back. */
    CABLE_RETURN,
    /** Every packet on a link is delayed. */
    LATENCY,
    /** Some packets are lost, corrupted, duplicated or reordered. */
    PACKET_IMPAIRMENT,
    /** An adapter's IP addresses are removed and added again, so that its GIDs get other indices. */
    GID_CHANGE,
    /** Links drop the packets above some size. */
    SMALL_MTU,
    /** Ports pause their neighbours without end. */
    PAUSE_STORM;

    /** Whether the fault is over as soon as it has begun. */
    public boolean isInstantaneous() {
        return this == ADDRESS_CHANGE || this == CABLE_RETURN;
    }
}
