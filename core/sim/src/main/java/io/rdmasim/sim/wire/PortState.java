package io.rdmasim.sim.wire;

/** A port's logical state. */
public enum PortState {
    /** In a Set: leave the state as it is. */
    NO_CHANGE(0),
    DOWN(1),
    /** The link is up, for SMPs only. */
    INITIALIZE(2),
    /** Data is received but not sent. */
    ARMED(3),
    ACTIVE(4);

    private static final PortState[] BY_CODE = values();

    private final int code;

    PortState(int code) {
        this.code = code;
    }

    int code() {
        return code;
    }

    static PortState of(int code) {
        return code < BY_CODE.length ? BY_CODE[code] : NO_CHANGE;
    }
}
