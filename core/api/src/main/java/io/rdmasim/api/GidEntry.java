package io.rdmasim.api;

/** ibv_gid_entry. */
public record GidEntry(Gid gid, Type type) {
    /** ibv_gid_type: which header a packet from this entry gets. */
    public enum Type {
        IB,
        /** A GRH straight after the Ethernet header, which no router passes. */
        ROCE_V1,
        /** IP and UDP. */
        ROCE_V2
    }
}
