package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Intervals;
import org.jspecify.annotations.Nullable;

/** A PSN that a requester has to send again and again, because of timeouts or because of RNR NAKs. */
final class Stall {
    final int psn;

    /** The first packet of the message that holds the PSN, as first sent, if the capture has it. */
    final @Nullable RdmaPacket message;

    /** The first retransmission, or the first RNR NAK. */
    final RdmaPacket first;

    /** When the wait began. */
    final long since;

    /** The time before each retransmission. */
    final Intervals waits = new Intervals();

    /** The latest retransmission, or the latest RNR NAK. */
    RdmaPacket last;

    /** How many retransmissions, or RNR NAKs, there were. */
    int count;

    /** How many of the RNR NAKs came after the latest ACK. Any ACK gives rxe all its retries again (rxe_completer). */
    int sinceAck;

    int mostInARow;

    /** Whether the capture had an answer to the PSN before it was first sent again. */
    boolean acknowledged;

    Stall(int psn, @Nullable RdmaPacket message, RdmaPacket first, long since) {
        this.psn = psn;
        this.message = message;
        this.first = first;
        this.since = since;
        last = first;
    }

    void repeat(RdmaPacket packet) {
        last = packet;
        count++;
        mostInARow = Math.max(mostInARow, ++sinceAck);
    }
}
