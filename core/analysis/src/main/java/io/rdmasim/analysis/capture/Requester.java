package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** Follows the requests in one direction of an RC connection, and the responses to them, by their PSNs. */
final class Requester {
    private static final int SMALLEST_MTU = 256;

    /** No requester has this many packets in flight, so a PSN that is further off belongs to a QP that was set up again. */
    private static final int MAX_WINDOW = 1 << 20;

    /** A wait below this, or below ten of the slowest round trips, is taken for work in flight. */
    private static final long PATIENCE_NANOS = 100_000_000;

    /** A missing packet that turns up within this time, with no NAK, was overtaken rather than sent again. */
    private static final long REORDER_NANOS = 1_000_000;

    /** PSNs that the capture lacks, and the packet that came in their place. */
    private record Gap(int from, RdmaPacket next) {
        boolean holds(int psn) {
            return Psn.distance(psn, from) >= 0 && Psn.distance(psn, next.psn()) < 0;
        }
    }

    private final TransportProblems problems;
    private final Outstanding outstanding;
    private final Traffic traffic;

    /** The request with the highest PSN, and the one that came last, which may be a retransmission. */
    private RdmaPacket newest;

    private RdmaPacket latest;
    private int firstPsn;
    private int unacknowledged;
    private int next;
    private int mtu;
    private long lastResponseNanos;
    private long slowestNanos;
    private boolean answered;

    /** The PSN from which a READ was last asked for again. */
    private int askedAgain = Fields.CUT;

    /** The NAK that the next retransmission obeys. */
    private @Nullable RdmaPacket nak;

    private @Nullable RdmaPacket fatalNak;
    private @Nullable Gap requestGap;
    private @Nullable Gap responseGap;
    private @Nullable Stall timeouts;
    private @Nullable Stall rnr;

    /** Set once the snap length has hidden whether an acknowledgement was a NAK. Nothing can be concluded after that. */
    private boolean blind;

    /** Starts at a first request, which must then be given to {@link #request}. */
    Requester(RdmaPacket first, TransportProblems problems, Outstanding.Room room, Traffic traffic) {
        this.problems = problems;
        this.traffic = traffic;
        outstanding = new Outstanding(room);
        newest = first;
        latest = first;
        firstPsn = first.psn();
        unacknowledged = firstPsn;
        next = firstPsn;
        lastResponseNanos = first.nanos();
    }

    TransportProblems problems() {
        return problems;
    }

    /** Tells whether a response with this PSN could be to one of these requests. */
    boolean hasSent(int psn) {
        int end = newest.isRead() && mtu == 0 ? Psn.plus(newest.psn(), packets(newest, SMALLEST_MTU)) : next;
        int behind = Psn.distance(end, psn);
        return behind > 0
                && behind < MAX_WINDOW
                && (Psn.distance(psn, firstPsn) >= 0 || Psn.distance(next, firstPsn) < 0);
    }

    /** Returns when the request with this PSN was sent, or the latest time there is if it awaits no answer. */
    long waitingSince(int psn) {
        RdmaPacket message = nak != null || Psn.distance(psn, unacknowledged) < 0 ? null : outstanding.holding(psn);
        return message == null ? Long.MAX_VALUE : message.nanos();
    }

    boolean hasFailed() {
        return fatalNak != null;
    }

    /** Takes a request, and returns a remark on it or nothing. */
    String request(RdmaPacket packet) {
        if (Math.abs(Psn.distance(packet.psn(), next))
                        > MAX_WINDOW + (newest.isRead() ? packets(newest, SMALLEST_MTU) : 0)
                || (fatalNak != null && packet.nanos() - fatalNak.nanos() > PATIENCE_NANOS)) {
            restart(packet);
        }
        learnMtu(packet);
        String remark =
                Psn.distance(packet.psn(), next) >= 0 && !asksForRest(packet) ? advance(packet) : repeat(packet);
        latest = packet;
        return remark;
    }

    /** Takes a response, and returns a remark on it or nothing. */
    String response(RdmaPacket packet) {
        answered = true;
        blind |= packet.isCut();
        if (blind || fatalNak != null || Math.abs(Psn.distance(packet.psn(), next)) > MAX_WINDOW) {
            return "";
        }
        learnMtu(packet);
        RdmaPacket oldest = outstanding.holding(unacknowledged);
        String remark = "";
        if (oldest != null && oldest.isRead() && !packet.isNak() && Psn.distance(packet.psn(), unacknowledged) > 0) {
            traffic.missing(Psn.distance(packet.psn(), unacknowledged));
            // The requester asks again from the first gap, so a later one must not replace that.
            boolean pending = responseGap != null
                    && responseGap.from != askedAgain
                    && packet.nanos() - responseGap.next.nanos() < REORDER_NANOS;
            responseGap = pending ? responseGap : new Gap(unacknowledged, packet);
            remark = "the response with PSN " + Words.hex(unacknowledged) + " is missing";
        }
        if (oldest != null && timeouts == null && rnr == null) {
            slowestNanos = Math.max(slowestNanos, packet.nanos() - oldest.nanos());
        }
        // A NAK acknowledges all that came before its PSN.
        acknowledge(packet.isNak() ? packet.psn() : Psn.plus(packet.psn(), 1), packet);
        lastResponseNanos = packet.nanos();
        return packet.isNak() ? refuse(packet) : remark;
    }

    /**
     * Reports what is unresolved.
     *
     * @param nanos the time of the ending
     * @param failed whether a NAK in either direction ended the connection, which explains all that is left
     */
    void finish(long nanos, Ending ending, boolean failed) {
        if (!blind && !failed) {
            if (rnr != null && (timeouts == null || timeouts.last.number() < rnr.last.number())) {
                problems.neverReady(rnr, nanos, ending);
            } else if (timeouts != null) {
                finishTimeouts(timeouts, nanos, ending);
            } else if (Psn.distance(next, unacknowledged) > 0) {
                finishUnanswered(nanos, ending);
            }
        }
        outstanding.clear();
    }

    private void finishTimeouts(Stall stall, long nanos, Ending ending) {
        // A requester that has run out of retries sends nothing new, so an answer must have gone past the capture.
        if (newest.nanos() - stall.last.nanos() > 2 * stall.waits.median()) {
            problems.timedOut(stall, null);
        } else {
            problems.neverAnswered(stall, nanos, ending);
        }
    }

    private void finishUnanswered(long nanos, Ending ending) {
        RdmaPacket oldest = outstanding.holding(unacknowledged);
        long waited = nanos - Math.max(lastResponseNanos, (oldest == null ? newest : oldest).nanos());
        boolean answerIsDue =
                newest.ackRequest() || newest.isRead() || newest.opcode().isAtomic();
        int count = Psn.distance(next, unacknowledged);
        if (answered && answerIsDue && waited > Math.max(PATIENCE_NANOS, 10 * slowestNanos)) {
            problems.fellSilent(oldest, newest, unacknowledged, count, waited, ending);
        } else if (!answered && !ending.isFinal()) {
            problems.noAnswerCaptured(oldest, newest, unacknowledged, count, waited, ending);
        }
    }

    private void restart(RdmaPacket packet) {
        finish(packet.nanos(), Ending.RESTART, hasFailed());
        firstPsn = packet.psn();
        unacknowledged = firstPsn;
        next = firstPsn;
        newest = packet;
        nak = null;
        fatalNak = null;
        requestGap = null;
        responseGap = null;
        timeouts = null;
        rnr = null;
    }

    /** Tells whether this asks again for the end of the newest READ, whose length in PSNs is not known without the MTU. */
    private boolean asksForRest(RdmaPacket packet) {
        return mtu == 0
                && packet.isRead()
                && newest.isRead()
                && packet.key() == newest.key()
                && packet.dmaLength() < newest.dmaLength()
                && packet.remoteAddress() + packet.dmaLength() == newest.remoteAddress() + newest.dmaLength()
                && Psn.distance(next, unacknowledged) > 0;
    }

    private String advance(RdmaPacket packet) {
        int skipped = newest.isRead() && (mtu == 0 || newest.isCut()) ? 0 : Psn.distance(packet.psn(), next);
        if (skipped > 0) {
            traffic.missing(skipped);
            requestGap = new Gap(next, packet);
        }
        if (packet.opcode().isFirst()) {
            outstanding.add(packet);
        }
        traffic.sent(packet);
        newest = packet;
        next = Psn.plus(packet.psn(), packet.isRead() && mtu > 0 ? packets(packet, mtu) : 1);
        return skipped > 0 ? "the capture lacks " + Words.counted(skipped, "PSN") + " before it" : "";
    }

    private String repeat(RdmaPacket packet) {
        if (nak == null
                && requestGap != null
                && requestGap.holds(packet.psn())
                && packet.nanos() - requestGap.next.nanos() < REORDER_NANOS
                && Psn.distance(packet.psn(), unacknowledged) >= 0
                && !traffic.hasResent()) {
            traffic.missing(-1);
            traffic.sent(packet);
            return "out of order";
        }
        traffic.resent();
        int latestEnd = Psn.plus(latest.psn(), latest.isRead() && mtu > 0 ? packets(latest, mtu) : 1);
        if (blind || fatalNak != null || (Psn.distance(packet.psn(), latestEnd) >= 0 && !asksForRest(packet))) {
            return "sent again";
        }
        if (nak == null
                && packet.isRead()
                && Psn.distance(packet.psn(), unacknowledged) < 0
                && packet.psn() != askedAgain) {
            askedAgain = packet.psn();
            problems.lostResponse(
                    packet,
                    responseGap != null && responseGap.holds(packet.psn()) ? responseGap.next : null,
                    packet.nanos() - lastResponseNanos);
            return "asks again for a response that it missed";
        }
        return nak == null ? timeOut(packet) : obey(nak, packet);
    }

    private String obey(RdmaPacket cause, RdmaPacket packet) {
        nak = null;
        if (rnr != null && Syndrome.isRnrNak(cause.syndrome())) {
            rnr.waits.add(packet.nanos() - cause.nanos());
        }
        return "sent again %s after the %s".formatted(Words.span(packet.nanos() - cause.nanos()), cause.name());
    }

    private String timeOut(RdmaPacket packet) {
        if (timeouts != null && Psn.distance(packet.psn(), timeouts.psn) > 0) {
            problems.timedOut(timeouts, null);
            timeouts = null;
        }
        if (timeouts == null) {
            RdmaPacket message = outstanding.holding(packet.psn());
            // The timer starts with the request, and starts again with each response.
            timeouts = new Stall(
                    packet.psn(),
                    message,
                    packet,
                    Math.max(lastResponseNanos, (message == null ? latest : message).nanos()));
            timeouts.acknowledged = Psn.distance(packet.psn(), unacknowledged) < 0;
        }
        long wait = packet.nanos() - (timeouts.count == 0 ? timeouts.since : timeouts.last.nanos());
        timeouts.waits.add(wait);
        timeouts.repeat(packet);
        return "retry %s, after %s".formatted(timeouts.count, Words.span(wait));
    }

    /** Notes that all PSNs before {@code end} are acknowledged. */
    private void acknowledge(int end, RdmaPacket packet) {
        if (timeouts != null && Psn.distance(packet.psn(), timeouts.psn) >= 0) {
            problems.timedOut(timeouts, packet);
            timeouts = null;
        }
        if (rnr != null && Psn.distance(end, rnr.psn) > 0) {
            problems.becameReady(rnr, packet);
            rnr = null;
        }
        if (rnr != null && !packet.isNak()) {
            rnr.sinceAck = 0;
        }
        if (nak != null && Psn.distance(end, nak.psn()) > 0) {
            nak = null;
        }
        if (Psn.distance(end, unacknowledged) > 0) {
            unacknowledged = end;
            if (Psn.distance(end, next) >= 0) {
                next = end;
                if (!packet.isNak()) {
                    outstanding.clear();
                }
            }
            outstanding.retireBefore(end);
        }
    }

    private String refuse(RdmaPacket packet) {
        boolean repeated = nak != null && nak.psn() == packet.psn() && nak.syndrome() == packet.syndrome();
        RdmaPacket message = outstanding.holding(packet.psn());
        nak = packet;
        if (Syndrome.isRnrNak(packet.syndrome())) {
            if (rnr == null) {
                rnr = new Stall(packet.psn(), message, packet, packet.nanos());
            }
            if (!repeated) {
                rnr.repeat(packet);
            }
            return "asks for a wait of " + Words.span(packet.rnrWaitNanos());
        }
        if (packet.syndrome() != Syndrome.NAK_SEQUENCE) {
            fatalNak = packet;
            problems.refused(message, packet);
        } else if (!repeated) {
            problems.outOfSequence(
                    packet, hasSent(packet.psn()) && (requestGap == null || !requestGap.holds(packet.psn())));
        }
        return TransportProblems.nakName(packet.syndrome());
    }

    /** Learns the path MTU from a packet that is not the last of its message, and so must be full. */
    private void learnMtu(RdmaPacket packet) {
        if (mtu == 0 && !packet.opcode().isLast() && packet.payloadBytes() >= SMALLEST_MTU) {
            mtu = packet.payloadBytes();
            if (newest.isRead()) {
                next = Psn.plus(newest.psn(), packets(newest, mtu));
            }
        }
    }

    private static int packets(RdmaPacket read, int mtu) {
        return (int) Math.max(1, (read.dmaLength() + mtu - 1) / mtu);
    }
}
