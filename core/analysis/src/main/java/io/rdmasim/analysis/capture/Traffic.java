package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Words;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Counts what one side of a connection sent. */
final class Traffic {
    private final Map<String, Long> messages = new LinkedHashMap<>(2);
    private final Map<String, Long> responses = new LinkedHashMap<>(2);
    private long packets;
    private long bytes;
    private long resent;
    private long missing;
    private int firstPsn;

    /** Counts a request that is sent for the first time. */
    void sent(RdmaPacket packet) {
        firstPsn = packets++ == 0 ? packet.psn() : firstPsn;
        bytes += packet.isRead() ? Math.max(0, packet.dmaLength()) : packet.payloadBytes();
        if (packet.opcode().isLast()) {
            messages.merge(
                    packet.operation() + (packet.opcode().hasImmediate() ? " with immediate" : ""), 1L, Long::sum);
        }
    }

    void answered(RdmaPacket response) {
        responses.merge(response.name().startsWith("READ_RESPONSE") ? "READ_RESPONSE" : response.name(), 1L, Long::sum);
    }

    void resent() {
        resent++;
    }

    boolean hasResent() {
        return resent > 0;
    }

    /** Counts PSNs that the capture skips. */
    void missing(int count) {
        missing += count;
    }

    Optional<String> describe(Address sender) {
        return packets == 0
                ? Optional.empty()
                : Optional.of("%s sent %s (%s in %s from PSN %s%s) and got %s%s"
                        .formatted(
                                sender,
                                messages.isEmpty() ? "part of a message" : Words.tally(messages),
                                Words.counted(bytes, "byte"),
                                Words.counted(packets, "packet"),
                                Words.hex(firstPsn),
                                resent == 0 ? "" : ", and " + Words.counted(resent, "retransmission"),
                                responses.isEmpty() ? "no response" : Words.tally(responses),
                                missing <= 0 ? "" : "; the capture skips " + Words.counted(missing, "PSN")));
    }
}
