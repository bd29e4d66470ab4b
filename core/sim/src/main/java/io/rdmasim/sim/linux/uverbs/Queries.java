package io.rdmasim.sim.linux.uverbs;

import io.rdmasim.api.DeviceAttributes;
import io.rdmasim.api.PortAttributes;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.verbs.GidTable;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.Mtu;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortInfo.Field;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/** Answers QUERY_DEVICE and QUERY_PORT. The device claims only what the model has. */
final class Queries {
    /** The id that Soft-RoCE reports. It belongs to no vendor, so no program applies a vendor's special cases. */
    private static final int VENDOR_ID = 0xff_ffff;

    private static final long FIRMWARE_1_0_0 = 1L << 32;
    private static final long PAGE_SIZES = 0xffff_f000L;
    private static final int ATOMIC_HCA = 1;

    /**
     * BAD_PKEY_CNTR, BAD_QKEY_CNTR, CHANGE_PHY_PORT, CURR_QP_STATE_MOD, PORT_ACTIVE_EVENT, SYS_IMAGE_GUID and
     * RC_RNR_NAK_GEN.
     */
    private static final int DEVICE_CAPABILITIES = 1 << 1 | 1 << 2 | 1 << 5 | 1 << 7 | 1 << 10 | 1 << 11 | 1 << 12;

    private static final int AUTO_PATH_MIG = 1 << 4;

    /** MEM_WINDOW and MEM_WINDOW_TYPE_2B. */
    private static final int WINDOW_CAPABILITIES = 1 << 17 | 1 << 24;

    private static final int CM_SUPPORTED = 1 << 16;
    private static final int IP_BASED_GIDS = 1 << 26;
    private static final int GRH_REQUIRED = 1;
    private static final int LARGEST_MTU = 4096;

    private static final int EXTENDED_RESPONSE_BYTES = 304;
    private static final int EXTENDED_FLAGS_AT = 224;

    private Queries() {}

    static void device(UserContext context, Request request) {
        DeviceAttributes limits = context.verbs.attributes();
        Port port = context.device.port();
        boolean windows = context.rings != null;
        ByteBuffer out = request.out.putLong(FIRMWARE_1_0_0);
        out.putLong(Long.reverseBytes(limits.nodeGuid())).putLong(Long.reverseBytes(limits.nodeGuid()));
        out.putLong(-1).putLong(PAGE_SIZES); // max_mr_size, page_size_cap
        out.putInt(VENDOR_ID).putInt(0).putInt(0); // vendor_part_id, hw_ver
        out.putInt(limits.maxQp()).putInt(limits.maxQpWr());
        int flags = DEVICE_CAPABILITIES | (port.isEthernet() ? 0 : AUTO_PATH_MIG) | (windows ? WINDOW_CAPABILITIES : 0);
        out.putInt(flags);
        out.putInt(limits.maxSge()).putInt(limits.maxSge());
        out.putInt(limits.maxCq())
                .putInt(limits.maxCqe())
                .putInt(limits.maxMr())
                .putInt(limits.maxPd());
        out.putInt(limits.maxRdAtomic()).putInt(0).putInt(limits.maxRdAtomic() * limits.maxQp());
        out.putInt(limits.maxRdAtomic()).putInt(0).putInt(ATOMIC_HCA);
        out.putInt(0).putInt(0).putInt(windows ? limits.maxMw() : 0); // max_ee, max_rdd, max_mw
        out.putInt(0).putInt(0); // raw QPs
        out.putInt(limits.maxMcastGroups()).putInt(limits.maxMcastQpAttach());
        out.putInt(limits.maxMcastGroups() * limits.maxMcastQpAttach());
        out.putInt(limits.maxAh()).putInt(0).putInt(0); // max_ah, FMRs
        out.putInt(limits.maxSrq()).putInt(limits.maxSrqWr()).putInt(limits.maxSrqSge());
        out.putShort((short) port.pkeyTableLength())
                .put((byte) limits.ackDelay())
                .put((byte) limits.portCount());
        out.putInt(0);
        if (request.command.isExtended()) {
            // All the extended capabilities are 0, except for the copy of the flags.
            int length = Math.min(out.capacity(), EXTENDED_RESPONSE_BYTES);
            out.putInt(0).putInt(length);
            if (length > EXTENDED_FLAGS_AT) {
                out.putLong(EXTENDED_FLAGS_AT, flags);
            }
        }
    }

    static void port(UserContext context, Request request) {
        int number = AhEncoding.getByte(request.in);
        PortAttributes attributes = context.verbs.port(number);
        Port port = context.device.adapter().port(number).port();
        PortInfo info = port.info(0);
        ByteBuffer out = request.out.putInt(capabilities(port)).putInt(attributes.maxMessageBytes());
        out.putInt(attributes.badPkeyCount()).putInt(attributes.qkeyViolationCount());
        out.putInt(gidTableLength(port)).putShort((short) attributes.pkeyTableLength());
        out.putShort((short) attributes.lid()).putShort((short) attributes.smLid());
        IntStream.of(
                        info.get(Field.STATE),
                        Mtu.code(LARGEST_MTU),
                        Mtu.code(attributes.activeMtu()),
                        attributes.lmc(),
                        info.get(Field.LANE_CAPACITY),
                        info.get(Field.SM_SL),
                        info.get(Field.SUBNET_TIMEOUT),
                        0, // init_type_reply
                        info.get(Field.WIDTH_ACTIVE),
                        speedCode(port.rate().speed()),
                        info.get(Field.PHYSICAL_STATE),
                        port.isEthernet() ? 2 : 1, // link_layer
                        port.isEthernet() ? GRH_REQUIRED : 0)
                .forEachOrdered(field -> out.put((byte) field));
    }

    /** Returns the length of a port's GID table, including the empty entries that follow those in use. */
    static int gidTableLength(Port port) {
        return port.isEthernet() ? GidTable.ROCE_LENGTH : port.info(0).get(Field.GUID_CAPACITY);
    }

    static int capabilities(Port port) {
        return CM_SUPPORTED | (port.isEthernet() ? IP_BASED_GIDS : port.info(0).get(Field.CAPABILITIES));
    }

    /** Returns an ib_port_speed. The field has 8 bits, so Linux reports anything faster than NDR as NDR. */
    private static int speedCode(LaneSpeed speed) {
        return switch (speed) {
            case SDR -> 1;
            case DDR -> 2;
            case QDR -> 4;
            case FDR10 -> 8;
            case FDR -> 16;
            case EDR -> 32;
            case HDR -> 64;
            case NDR, XDR -> 128;
        };
    }
}
