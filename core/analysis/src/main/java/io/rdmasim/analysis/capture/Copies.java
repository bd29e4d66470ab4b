package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Intervals;
import io.rdmasim.sim.wire.Opcode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a packet that was captured twice, as by {@code tcpdump -i any} on a VLAN or a bond, by a mirror port, or at
 * both ends. Such a copy would otherwise pass for a retransmission.
 */
final class Copies {
    private static final int REMEMBERED = 8192;
    private static final long ELSEWHERE_NANOS = 20_000_000;
    private static final long SAME_ID_NANOS = 1_000_000;

    private record Identity(
            Address source,
            Address destination,
            Opcode opcode,
            int destQp,
            int psn,
            int syndrome,
            @Nullable Management mad) {}

    private final Map<Identity, Envelope> recent = new LinkedHashMap<>();

    /** The senders whose packets are captured both before and after a switch marks them, however long that takes. */
    private final Set<Address> seenBeforeMarks = new HashSet<>();

    private long lastNak;

    boolean isCopy(RdmaPacket packet) {
        Identity identity = new Identity(
                packet.source(),
                packet.destination(),
                packet.opcode(),
                packet.destQp(),
                packet.psn(),
                packet.syndrome(),
                packet.mad());
        Envelope earlier = recent.get(identity);
        if (packet.envelope().isMarked() && seenBeforeMarks.contains(packet.source())) {
            return true;
        }
        if (earlier != null && isSame(earlier, packet)) {
            if (isMarkedSince(earlier, packet) && seenBeforeMarks.size() < REMEMBERED) {
                seenBeforeMarks.add(packet.source());
            }
            return true;
        }
        if (packet.isNak()) {
            lastNak = packet.number();
        }
        recent.remove(identity);
        recent.put(identity, packet.envelope());
        if (recent.size() > REMEMBERED) {
            recent.remove(recent.keySet().iterator().next());
        }
        return false;
    }

    private boolean isSame(Envelope earlier, RdmaPacket packet) {
        Envelope later = packet.envelope();
        long gap = Math.abs(later.nanos() - earlier.nanos());
        if (later.ipId() != earlier.ipId()) {
            return false;
        }
        if (later.vantage() != earlier.vantage()) {
            return gap < ELSEWHERE_NANOS;
        }
        // With nothing to tell the two apart, only a NAK can bring a packet again sooner than the shortest timeout.
        // An ECN mark shows that the packet has waited in a queue meanwhile.
        long soon = isMarkedSince(earlier, packet) ? SAME_ID_NANOS : Intervals.timeoutNanos(1);
        return later.ipId() != 0 ? gap < SAME_ID_NANOS : gap < soon && lastNak <= earlier.number();
    }

    private static boolean isMarkedSince(Envelope earlier, RdmaPacket packet) {
        return packet.envelope().isMarked() && !earlier.isMarked();
    }
}
