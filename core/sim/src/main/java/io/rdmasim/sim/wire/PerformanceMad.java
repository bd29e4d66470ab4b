package io.rdmasim.sim.wire;

import java.util.List;
import java.util.function.ToLongFunction;

/** MADs of the performance management class. */
public final class PerformanceMad {
    public static final int COUNTERS = 0x12;
    public static final int EXTENDED_COUNTERS = 0x1d;

    /** The PortSelect value that asks for the sum over all ports of a node. */
    public static final int ALL_PORTS = 0xff;

    private static final int DATA_AT = 64;

    /** The capability mask: selection of all ports, 64-bit counters except for multicast, and PortXmitWait. */
    private static final int CAPABILITIES = 1 << 8 | 1 << 10 | 1 << 12;

    /** A counter's position in its attribute, and the CounterSelect bit with which a Set clears it. */
    private record Slot(PortCounter counter, int firstBit, int width, int selectBit) {}

    private static final List<Slot> BASIC = List.of(
            new Slot(PortCounter.LINK_DOWNED, 56, 8, 2),
            new Slot(PortCounter.RECEIVE_ERRORS, 64, 16, 3),
            new Slot(PortCounter.RELAY_ERRORS, 96, 16, 5),
            new Slot(PortCounter.TRANSMIT_DISCARDS, 112, 16, 6),
            new Slot(PortCounter.TRANSMIT_CONSTRAINT_ERRORS, 128, 8, 7),
            new Slot(PortCounter.RECEIVE_CONSTRAINT_ERRORS, 136, 8, 8),
            new Slot(PortCounter.TRANSMIT_DATA, 192, 32, 12),
            new Slot(PortCounter.RECEIVE_DATA, 224, 32, 13),
            new Slot(PortCounter.TRANSMIT_PACKETS, 256, 32, 14),
            new Slot(PortCounter.RECEIVE_PACKETS, 288, 32, 15),
            new Slot(PortCounter.TRANSMIT_WAIT, 320, 32, 16));
    private static final List<Slot> EXTENDED = List.of(
            new Slot(PortCounter.TRANSMIT_DATA, 64, 64, 0),
            new Slot(PortCounter.RECEIVE_DATA, 128, 64, 1),
            new Slot(PortCounter.TRANSMIT_PACKETS, 192, 64, 2),
            new Slot(PortCounter.RECEIVE_PACKETS, 256, 64, 3));

    private PerformanceMad() {}

    public static int port(Mad request) {
        return request.reader(DATA_AT + 1).get(8);
    }

    /** Returns the counters that a Set clears. The basic attribute has a second selection field, of one byte. */
    public static List<PortCounter> toClear(Mad request) {
        int selection = request.reader(DATA_AT + 2).get(16)
                | request.reader(DATA_AT + 18).get(8) << 16;
        return slots(request).stream()
                .filter(slot -> request.method() == Mad.SET && (selection >> slot.selectBit & 1) == 1)
                .map(Slot::counter)
                .toList();
    }

    /** Builds a response with the counters. A counter saturates at the largest value that its field can hold. */
    public static Mad counters(Mad request, ToLongFunction<PortCounter> values) {
        Mad response = empty(request, Mad.STATUS_OK);
        System.arraycopy(request.bytes, DATA_AT, response.bytes, DATA_AT, Integer.BYTES);
        for (Slot slot : slots(request)) {
            long most = slot.width == Long.SIZE ? Long.MAX_VALUE : (1L << slot.width) - 1;
            response.writer(DATA_AT)
                    .skip(slot.firstBit)
                    .put(slot.width, Math.min(most, values.applyAsLong(slot.counter)));
        }
        return response;
    }

    public static Mad classPortInfo(Mad request) {
        Mad response = empty(request, Mad.STATUS_OK);
        ClassPortInfo.encode(1, CAPABILITIES).copyTo(response.bytes, DATA_AT);
        return response;
    }

    public static Mad empty(Mad request, int status) {
        return Mad.header(
                Mad.CLASS_PERFORMANCE,
                Mad.GET_RESPONSE,
                status,
                request.transactionId(),
                request.attribute(),
                request.modifier());
    }

    private static List<Slot> slots(Mad request) {
        return request.attribute() == COUNTERS ? BASIC : EXTENDED;
    }
}
