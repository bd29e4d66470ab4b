package io.rdmasim.sim.wire;

import java.util.Optional;
import java.util.stream.Stream;

/** The SA record types that a query selects by comparing the fields in its component mask. */
public enum SaRecord {
    /** NodeRecord: a LID, NodeInfo and the node description. */
    NODE(0x11, 16, 16, 8, 8, 8, 8, 64, 64, 64, 16, 16, 32, 8, 24, 512),
    /** PortInfoRecord: a LID, a port number and PortInfo. A query can select by the fields up to the LMC. */
    PORT(0x12, 16, 8, 8, 64, 64, 16, 16, 32, 16, 16, 8, 8, 8, 8, 4, 4, 4, 4, 2, 3, 3),
    LINK(0x20, 16, 8, 8, 16),
    /** MCMemberRecord. A query can select by both GIDs, the Q_Key and the LID. */
    MEMBER(MemberRecord.ATTRIBUTE, 128, 128, 32, 16);

    private static final int NODE_INFO_BYTES = 40;

    /**
     * The component of the capability mask. It matches a port that has at least the requested capabilities. OpenSM
     * matches so only if bit 31 of the attribute modifier is set (sa_pir_check_physp).
     */
    private static final int CAPABILITIES_COMPONENT = 7;

    private final int attribute;

    @SuppressWarnings("ImmutableEnumChecker") // The array is never modified.
    private final int[] widths;

    SaRecord(int attribute, int... widths) {
        this.attribute = attribute;
        this.widths = widths;
    }

    public static Optional<SaRecord> of(int attribute) {
        return Stream.of(values()).filter(kind -> kind.attribute == attribute).findFirst();
    }

    public static Payload node(int lid, NodeInfo info, Payload description) {
        byte[] data = new byte[4 + NODE_INFO_BYTES + Smp.DATA_BYTES];
        new BitWriter(data, 0)
                .put(16, lid)
                .skip(16)
                .bytes(NODE_INFO_BYTES, info.encode().slice(0, NODE_INFO_BYTES))
                .bytes(Smp.DATA_BYTES, description);
        return Payload.wrap(data);
    }

    public static Payload port(int lid, int number, PortInfo info) {
        byte[] data = new byte[4 + Smp.DATA_BYTES];
        new BitWriter(data, 0).put(16, lid).put(8, number).skip(8).bytes(Smp.DATA_BYTES, info.encode());
        return Payload.wrap(data);
    }

    public static Payload link(int fromLid, int fromPort, int toLid, int toPort) {
        byte[] data = new byte[Long.BYTES];
        new BitWriter(data, 0).put(16, fromLid).put(8, fromPort).put(8, toPort).put(16, toLid);
        return Payload.wrap(data);
    }

    public int attribute() {
        return attribute;
    }

    public boolean canSelectBy(long components) {
        return components >>> widths.length == 0;
    }

    public boolean matches(long components, Payload wanted, Payload record) {
        BitReader asked = new BitReader(wanted.sharedArray(), 0);
        BitReader offered = new BitReader(record.sharedArray(), 0);
        for (int field = 0; components >>> field != 0; field++) {
            for (int left = widths[field]; left > 0; left -= Integer.SIZE) {
                int want = asked.get(Math.min(left, Integer.SIZE));
                int have = offered.get(Math.min(left, Integer.SIZE));
                boolean subset = this == PORT && field == CAPABILITIES_COMPONENT;
                if ((components >>> field & 1) == 1 && want != (subset ? have & want : have)) {
                    return false;
                }
            }
        }
        return true;
    }
}
