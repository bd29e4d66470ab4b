package io.rdmasim.api;

/** ibv_port_attr. The MTU is in bytes; the LIDs are 0 on Ethernet, and until a subnet manager has given them. */
public record PortAttributes(
        State state,
        LinkLayer linkLayer,
        int activeMtu,
        int lid,
        int smLid,
        int maxMessageBytes,
        int pkeyTableLength,
        int badPkeyCount,
        int qkeyViolationCount,
        int lmc) {
    /** ibv_port_state. */
    public enum State {
        DOWN,
        INIT,
        ARMED,
        ACTIVE
    }
}
