package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The PortInfo attribute, as its 64 bytes. */
public final class PortInfo {
    public static final int IS_SM = 1 << 1;

    /** A head-of-queue lifetime with this exponent or a higher one is infinite. */
    public static final int ENDLESS_LIFE = 20;

    /**
     * The capability mask: traps, SL mapping, extended speeds, a second mask, notices of a changed mask, and client
     * reregistration.
     */
    private static final int CAPABILITIES = 1 << 3 | 1 << 6 | 1 << 14 | 1 << 15 | 1 << 22 | 1 << 25;

    /** The second capability mask: 2x links, HDR, NDR, a second field of extended speeds, and XDR. */
    private static final int MORE_CAPABILITIES = 0x10 | 0x20 | 0x400 | 0x800 | 0x1000;

    private static final int XDR = 2;
    private static final int POLLING = 2;
    private static final int LINK_UP = 5;
    private static final int ARBITRATION_ENTRIES = 16;

    /** The numbers of data lanes that a port can have, in the order of their codes from 1. */
    public static final List<Integer> LANE_COUNTS = List.of(1, 2, 4, 8, 15);

    /** The fields that the model has, by first bit and width. */
    public enum Field {
        LID(128, 16),
        SM_LID(144, 16),
        CAPABILITIES(160, 32),
        LOCAL_PORT(224, 8),
        WIDTH_ENABLED(232, 8),
        WIDTH_SUPPORTED(240, 8),
        WIDTH_ACTIVE(248, 8),
        SPEED_SUPPORTED(256, 4),
        STATE(260, 4),
        PHYSICAL_STATE(264, 4),
        DOWN_DEFAULT_STATE(268, 4),
        LMC(277, 3),
        SPEED_ACTIVE(280, 4),
        SPEED_ENABLED(284, 4),
        NEIGHBOUR_MTU(288, 4),
        SM_SL(292, 4),
        LANE_CAPACITY(296, 4),
        LOW_ARBITRATION_CAPACITY(320, 8),
        MTU_CAPACITY(332, 4),
        STALL_COUNT(336, 3),
        HEAD_OF_QUEUE_LIFE(339, 5),
        OPERATIONAL_LANES(344, 4),
        ENFORCE_INBOUND(348, 1),
        ENFORCE_OUTBOUND(349, 1),
        PKEY_VIOLATIONS(368, 16),
        QKEY_VIOLATIONS(384, 16),
        GUID_CAPACITY(400, 8),
        CLIENT_REREGISTER(408, 1),
        SUBNET_TIMEOUT(411, 5),
        ERROR_THRESHOLDS(424, 8),
        SECOND_SPEED_ACTIVE(449, 2),
        SECOND_SPEED_SUPPORTED(451, 2),
        SECOND_SPEED_ENABLED(453, 3),
        MORE_CAPABILITIES(480, 16),
        EXTENDED_SPEED_ACTIVE(496, 4),
        EXTENDED_SPEED_SUPPORTED(500, 4),
        EXTENDED_SPEED_ENABLED(507, 5);

        private final int firstBit;
        private final int width;

        Field(int firstBit, int width) {
            this.firstBit = firstBit;
            this.width = width;
        }
    }

    private final byte[] data;

    private PortInfo(byte[] data) {
        this.data = data;
    }

    /** Returns a port's PortInfo after power-on. A port that supports a speed also supports the slower ones. */
    public static PortInfo ofHardware(LinkRate rate, int mtu, int dataLanes) {
        PortInfo info = new PortInfo(new byte[Smp.DATA_BYTES]);
        new BitWriter(info.data, 8).put(64, Gid.DEFAULT_PREFIX);
        int width = rate.widthCode();
        int speed = rate.speed().code();
        int extended = rate.speed().extendedCode();
        int second = rate.speed() == LaneSpeed.XDR ? XDR : 0;
        return info.set(Field.CAPABILITIES, CAPABILITIES)
                .set(Field.MORE_CAPABILITIES, MORE_CAPABILITIES)
                .set(Field.WIDTH_ENABLED, width | 1)
                .set(Field.WIDTH_SUPPORTED, width | 1)
                .set(Field.WIDTH_ACTIVE, width)
                .set(Field.SPEED_SUPPORTED, 2 * speed - 1)
                .set(Field.SPEED_ENABLED, 2 * speed - 1)
                .set(Field.SPEED_ACTIVE, speed)
                .set(Field.EXTENDED_SPEED_SUPPORTED, Math.max(0, 2 * extended - 1))
                .set(Field.EXTENDED_SPEED_ENABLED, Math.max(0, 2 * extended - 1))
                .set(Field.EXTENDED_SPEED_ACTIVE, extended)
                .set(Field.SECOND_SPEED_SUPPORTED, second)
                .set(Field.SECOND_SPEED_ENABLED, second)
                .set(Field.SECOND_SPEED_ACTIVE, second)
                .set(Field.DOWN_DEFAULT_STATE, POLLING)
                .set(Field.NEIGHBOUR_MTU, Mtu.code(mtu))
                .set(Field.MTU_CAPACITY, Mtu.code(mtu))
                .set(Field.LANE_CAPACITY, LANE_COUNTS.indexOf(dataLanes) + 1)
                .set(Field.OPERATIONAL_LANES, LANE_COUNTS.indexOf(dataLanes) + 1)
                .set(Field.LOW_ARBITRATION_CAPACITY, ARBITRATION_ENTRIES)
                .set(Field.HEAD_OF_QUEUE_LIFE, 31)
                .set(Field.GUID_CAPACITY, 1);
    }

    public static PortInfo decode(Payload payload) {
        return new PortInfo(payload.toArray());
    }

    public Payload encode() {
        return Payload.wrap(data.clone());
    }

    public PortInfo copy() {
        return new PortInfo(data.clone());
    }

    public int get(Field field) {
        return (int) Bits.get(data, field.firstBit, field.width);
    }

    public PortInfo set(Field field, int value) {
        Bits.set(data, field.firstBit, field.width, value);
        return this;
    }

    /** Sets the logical state and the matching physical state, as a port reports them. */
    public PortInfo in(PortState state) {
        return set(Field.STATE, state.code()).set(Field.PHYSICAL_STATE, state == PortState.DOWN ? POLLING : LINK_UP);
    }

    /** Sets the state that a manager's Set requests. The physical state becomes 0, which means no change. */
    public PortInfo asking(PortState state) {
        return set(Field.STATE, state.code()).set(Field.PHYSICAL_STATE, 0);
    }

    public int lid() {
        return get(Field.LID);
    }

    public int smLid() {
        return get(Field.SM_LID);
    }

    public boolean isSm() {
        return (get(Field.CAPABILITIES) & IS_SM) != 0;
    }

    public PortState state() {
        return PortState.of(get(Field.STATE));
    }

    public int mtu() {
        return Mtu.bytes(get(Field.NEIGHBOUR_MTU));
    }

    public int dataLanes() {
        return LANE_COUNTS.get(get(Field.OPERATIONAL_LANES) - 1);
    }

    public LinkRate rate() {
        return LinkRate.of(
                LinkRate.lanesOf(get(Field.WIDTH_ACTIVE)),
                get(Field.SECOND_SPEED_ACTIVE) == XDR
                        ? LaneSpeed.XDR
                        : LaneSpeed.of(get(Field.SPEED_ACTIVE), get(Field.EXTENDED_SPEED_ACTIVE)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PortInfo info && Arrays.equals(data, info.data);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(data);
    }
}
