package io.rdmasim.sim.wire;

import java.util.Comparator;

/** The SMInfo attribute: what managers ask of each other, and tell each other in a handover. */
public record SmInfo(long guid, int activity, int priority, State state) {
    public static final int ATTRIBUTE = 0x20;

    /** The modifier of the Set that makes its receiver the master. */
    public static final int HANDOVER = 1;

    /** Orders managers for an election, the winner first: by highest priority, then by lowest GUID. */
    public static final Comparator<SmInfo> RANK =
            Comparator.comparingInt(SmInfo::priority).reversed().thenComparing(SmInfo::guid, Long::compareUnsigned);

    /**
     * OpenSM's default SM_Key. OpenSM ignores a manager whose key differs from its own (smi_rcv_process_get_response).
     */
    private static final long USUAL_KEY = 1;

    /** A manager's states, in the order of their codes. */
    public enum State {
        NOT_ACTIVE,
        DISCOVERING,
        STANDBY,
        MASTER
    }

    public boolean outranks(SmInfo other) {
        return RANK.compare(this, other) < 0;
    }

    @SuppressWarnings("EnumOrdinal") // Declared in the order of the codes.
    public Payload encode() {
        byte[] data = new byte[Smp.DATA_BYTES];
        new BitWriter(data, 0)
                .put(64, guid)
                .put(64, USUAL_KEY)
                .put(32, activity)
                .put(4, priority)
                .put(4, state.ordinal());
        return Payload.wrap(data);
    }

    public static SmInfo decode(Payload data) {
        BitReader in = new BitReader(data.sharedArray(), 0);
        return new SmInfo(in.getLong(), in.skip(64).get(32), in.get(4), State.values()[in.get(4) & 3]);
    }
}
