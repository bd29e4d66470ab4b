package io.rdmasim.sim.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Subnet management packets (SMPs). A directed-route SMP carries its outbound path and records its return path. Its hop
 * pointer counts up on the way out, and down on the way back (section 14.2.2.2 of the specification, C14-9 and C14-13).
 */
public final class Smp {

    public static final int NODE_DESCRIPTION = 0x10;
    public static final int NODE_INFO = 0x11;
    public static final int SWITCH_INFO = 0x12;
    public static final int GUID_INFO = 0x14;
    public static final int PORT_INFO = 0x15;
    public static final int PKEY_TABLE = 0x16;
    public static final int SL_TO_VL_TABLE = 0x17;
    public static final int VL_ARBITRATION_TABLE = 0x18;
    public static final int LINEAR_FORWARDING_TABLE = 0x19;
    public static final int MULTICAST_FORWARDING_TABLE = 0x1b;

    /** The size of an attribute, and so the number of LIDs in a block of the forwarding table. */
    public static final int DATA_BYTES = 64;

    private static final int STATUS_AT = 4;
    private static final int HOP_POINTER_AT = 6;
    private static final int HOP_COUNT_AT = 7;
    private static final int DR_LIDS_AT = 32;
    private static final int DATA_AT = 64;
    private static final int INITIAL_PATH_AT = 128;
    private static final int RETURN_PATH_AT = 192;
    private static final int RETURNING = 0x8000;

    // These flags go in the attribute modifier of an SL-to-VL table.
    public static final int ALL_OUTPUTS = 1 << 16;
    public static final int ALL_INPUTS = 1 << 17;

    private Smp() {}

    public static Mad directed(
            DirectedRoute route, int method, long transactionId, int attribute, int modifier, Payload data) {
        Mad mad = Mad.header(Mad.CLASS_SUBNET_DIRECTED, method, Mad.STATUS_OK, transactionId, attribute, modifier);
        mad.bytes[HOP_COUNT_AT] = (byte) route.hops();
        mad.writer(DR_LIDS_AT).put(16, Lid.PERMISSIVE).put(16, Lid.PERMISSIVE);
        mad.writer(DATA_AT).bytes(DATA_BYTES, data).skip(8).bytes(DirectedRoute.MAX_HOPS, route.ports());
        return mad;
    }

    public static Mad trap(long transactionId, Notice notice) {
        Mad mad = Mad.header(Mad.CLASS_SUBNET, Mad.TRAP, Mad.STATUS_OK, transactionId, Notice.ATTRIBUTE, 0);
        mad.writer(DATA_AT).bytes(DATA_BYTES, notice.encode());
        return mad;
    }

    /** The NodeDescription attribute. */
    public static Payload description(String text) {
        return Payload.wrap(Arrays.copyOf(text.getBytes(UTF_8), DATA_BYTES));
    }

    public static Mad repress(Mad trap) {
        byte[] bytes = trap.bytes.clone();
        bytes[3] = Mad.TRAP_REPRESS;
        return new Mad(bytes);
    }

    public static Mad response(Mad request, int status, Payload data) {
        byte[] bytes = request.bytes.clone();
        bytes[3] = (byte) Mad.GET_RESPONSE;
        Arrays.fill(bytes, DATA_AT, DATA_AT + DATA_BYTES, (byte) 0);
        new BitWriter(bytes, STATUS_AT).put(16, isDirected(request) ? RETURNING | status : status);
        new BitWriter(bytes, DATA_AT).bytes(DATA_BYTES, data);
        return new Mad(bytes);
    }

    public static Payload data(Mad smp) {
        return smp.payload().slice(DATA_AT, DATA_BYTES);
    }

    public static boolean isDirected(Mad smp) {
        return smp.managementClass() == Mad.CLASS_SUBNET_DIRECTED;
    }

    /** Whether a directed SMP has no hops, and so never leaves its node. */
    public static boolean isLocal(Mad smp) {
        return smp.bytes[HOP_COUNT_AT] == 0;
    }

    /**
     * Validates a directed-route SMP from another program. It must be at the start of its outbound or return path, and
     * have no LID-routed part.
     */
    public static boolean canStart(Mad smp) {
        int hops = smp.bytes[HOP_COUNT_AT] & 0xff;
        return hops <= DirectedRoute.MAX_HOPS
                && isReturning(smp) == smp.isResponse()
                && (hops == 0 || hopPointer(smp) == (smp.isResponse() ? hops + 1 : 0))
                && smp.reader(DR_LIDS_AT).get(32) == -1;
    }

    /** Returns a copy of a directed-route SMP that is ready for its first hop. */
    public static Mad departing(Mad smp) {
        Mad copy = new Mad(smp.bytes.clone());
        step(copy, 0);
        return copy;
    }

    /**
     * Advances a directed-route SMP that a port has received by one hop. It changes the packet's own bytes, which nothing
     * else refers to while the packet is on its way.
     */
    public static Mad received(Packet packet, int inPort) {
        Mad smp = Mad.in(packet);
        step(smp, inPort);
        return smp;
    }

    private static void step(Mad smp, int inPort) {
        if (isReturning(smp)) {
            smp.bytes[HOP_POINTER_AT]--;
        } else {
            smp.bytes[RETURN_PATH_AT + hopPointer(smp)] = (byte) inPort;
            smp.bytes[HOP_POINTER_AT]++;
        }
    }

    /** Whether a {@link #received} SMP has reached its target, or is back at its sender. */
    public static boolean hasArrived(Mad smp) {
        return isReturning(smp) ? hopPointer(smp) == 0 : hopPointer(smp) > smp.bytes[HOP_COUNT_AT];
    }

    /** The port by which a {@link #departing} or {@link #received} SMP leaves. */
    public static int nextPort(Mad smp) {
        return smp.bytes[(isReturning(smp) ? RETURN_PATH_AT : INITIAL_PATH_AT) + hopPointer(smp)] & 0xff;
    }

    private static boolean isReturning(Mad smp) {
        return smp.bytes[STATUS_AT] < 0;
    }

    private static int hopPointer(Mad smp) {
        return smp.bytes[HOP_POINTER_AT];
    }
}
