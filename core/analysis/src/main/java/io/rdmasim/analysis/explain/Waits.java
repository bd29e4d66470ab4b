package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.PacketEvent.Dropped;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.event.WaitEvent.Awaited;
import io.rdmasim.sim.event.WaitEvent.QueuePair;
import io.rdmasim.sim.host.verbs.WorkQueues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Explains why what a queue pair, an id or a socket waited for at the end of the run never came. */
final class Waits {

    /** The number of credits that an SDP socket needs before it may send data. */
    private static final int DATA_CREDITS = 3;

    private record QpKey(int node, int qpn) {}

    private final Inquiry inquiry;
    private final History history;
    private final CauseTracer tracer;
    private final Map<QpKey, QueuePair> waiting = new HashMap<>();

    /** The dropped UD and UC packets, under their senders and their receivers. It is filled on first use. */
    private @Nullable Map<QpKey, List<Dropped>> datagrams;

    Waits(Inquiry inquiry) {
        this.inquiry = inquiry;
        history = inquiry.history();
        tracer = inquiry.tracer();
        history.all(QueuePair.class).forEach(qp -> waiting.put(new QpKey(qp.node(), qp.qpn()), qp));
    }

    static boolean isStalled(QueuePair qp) {
        return qp.awaits() != Awaited.MESSAGE && qp.time() - qp.idleSince() >= WorkQueues.STALL;
    }

    /** Tells whether a writer has the credit to send, and no completion is due to wake it. */
    static boolean missesWakeUp(WaitEvent.Writer writer) {
        return writer.due() == 0 && writer.credits() >= DATA_CREDITS;
    }

    /** Explains a queue pair that was still making progress, if something had slowed it. */
    Optional<Cause> ofSlow(QueuePair qp) {
        End end = history.endOf(qp);
        return history.last(
                        FlowEvent.Transfer.class,
                        qp.node(),
                        qp.time(),
                        transfer -> transfer.qpn() == qp.qpn() && transfer.time() == qp.time())
                .flatMap(transfer -> SlowTransfers.explain(inquiry, transfer))
                .map(Supplier::get)
                .or(() -> PacketCauses.known(
                                tracer.transport().ofDrops(end, history.qpPackets(end, qp.idleSince(), qp.time())))
                        .or(() -> inquiry.packets().pauses().ofSide(end, qp.idleSince(), qp.time()))
                        .map(cause -> describe(qp, cause)));
    }

    /** Explains a queue pair whose oldest request makes no progress. */
    Cause ofStalled(QueuePair qp) {
        End end = history.endOf(qp);
        long from = qp.idleSince();
        long until = qp.time();
        Optional<Cause> reason = switch (qp.awaits()) {
            case RECEIVER -> tracer.transport().ofRnr(end.mirrored(), end.since(), until);
            case READ_DEPTH -> Optional.of(SlowTransfers.ofReadDepth(0));
            default ->
                PacketCauses.known(tracer.transport().ofDrops(end, history.qpPackets(end, from, until)))
                        .or(() -> inquiry.packets().pauses().ofSide(end, from, until))
                        .or(() -> tracer.ofPeersEnd(end, until))
                        // With no timeout, or a long one, the only drop can lie before the last ACK.
                        .or(() -> tracer.transport().ofDrops(end, history.qpPackets(end, end.since(), until)))
                        .or(() -> tracer.connections().ofSilence(end, from, until));
        };
        return describe(qp, reason.orElse(Cause.UNKNOWN));
    }

    /** Explains a queue pair that waits for a message which was lost, or whose sender has failed. */
    Optional<Cause> ofLostMessage(QueuePair qp) {
        End end = history.endOf(qp);
        return (qp.reliable() ? Optional.<Cause>empty() : ofDatagram(qp))
                .or(() -> Optional.ofNullable(waiting.get(new QpKey(end.peer(), end.peerQpn())))
                        .filter(Waits::isStalled)
                        .map(this::ofStalled))
                .or(() -> history.last(
                                WaitEvent.Writer.class,
                                end.peer(),
                                qp.time(),
                                writer -> writer.qpn() == end.peerQpn() && missesWakeUp(writer))
                        .map(this::ofWriter))
                .or(() -> tracer.ofPeersEnd(end, qp.time()).map(cause -> halfOpen(end, cause)))
                .map(cause -> describe(qp, cause));
    }

    /** Explains a queue pair that waits for a message which nobody has sent. */
    Cause ofUnsentMessage(QueuePair qp) {
        int peer = history.peerOf(qp);
        return describe(
                qp,
                inquiry.faults()
                        .during(peer, qp.time(), qp.time(), FaultEffect.PROCESS_PAUSE)
                        .map(inquiry.faults()::causeOf)
                        .or(() -> ofDuplicate(qp))
                        .orElseGet(() -> Cause.root(
                                "never-sent",
                                "an app waits for a message that its peer has not sent",
                                () -> "no packet for that QP was dropped, and no request for it is outstanding")));
    }

    /** A side that counts its messages ends early if it gets one twice, and then leaves its peer waiting. */
    private Optional<Cause> ofDuplicate(QueuePair qp) {
        return qp.reliable()
                ? Optional.empty()
                : history.all(PacketEvent.Duplicated.class)
                        .filter(twice -> twice.time() >= qp.side().since())
                        .filter(twice -> (history.senderOf(twice) == qp.node()
                                        && twice.headers().fromId() == qp.qpn())
                                || (history.receiverOf(twice) == qp.node()
                                        && twice.headers().toId() == qp.qpn()))
                        .findFirst()
                        .map(twice -> inquiry.faults()
                                .named(twice, twice.fault())
                                .ledTo(
                                        "duplicated",
                                        () -> "a %s of its exchange had been delivered twice at %s"
                                                .formatted(twice.headers().kind(), Quantities.at(twice.time())))
                                .inferred());
    }

    Cause ofAttempt(WaitEvent.Id id) {
        End end = history.endOf(id);
        Optional<Cause> reason = switch (id.awaits()) {
            case ROUTE -> inquiry.packets().ofQueries(end.node(), end.since(), id.time());
            case ADDRESS, REPLY -> tracer.connections().ofSilence(end, end.since(), id.time());
        };
        return reason.orElseGet(() -> id.awaits() == WaitEvent.Step.REPLY
                        ? Cause.root(
                                        Root.SLOW_ACCEPT,
                                        () -> "the request was neither lost nor refused, so %s had not accepted it yet"
                                                .formatted(history.name(end.peer())))
                                .inferred()
                        : runEnded())
                .ledTo(
                        "attempt-waiting",
                        () -> "%s had been connecting to %s for %s, and was waiting for %s"
                                .formatted(
                                        history.name(id),
                                        history.name(end.peer()),
                                        Quantities.span(id.time() - end.since()),
                                        switch (id.awaits()) {
                                            case ADDRESS -> "its address";
                                            case ROUTE -> "a route";
                                            case REPLY -> "the REP";
                                        }));
    }

    Cause ofWriter(WaitEvent.Writer writer) {
        return Cause.root(
                        "writer-not-woken",
                        "nothing wakes an SDP writer",
                        () ->
                                "%s delivered but unsignalled sends held %s bytes, which left %s free, and no completion was due"
                                        .formatted(
                                                writer.unsignalled(),
                                                Words.number(writer.held()),
                                                Words.number(writer.free())))
                .remedy("switch sdp_lazy_wake_up off, so that any free space wakes the writer")
                .ledTo(
                        "sdp-writer-stalled",
                        () -> "a writer on %s slept with %s, on a socket to %s that had been idle for %s"
                                .formatted(
                                        history.name(writer),
                                        Words.counted(writer.credits(), "credit"),
                                        history.name(history.peerOf(writer)),
                                        Quantities.span(writer.idle())));
    }

    Cause halfOpen(End end, Cause peersEnd) {
        return peersEnd.ledTo(
                "half-open",
                () -> "the connection was half-open: its end on %s was gone, and %s had not learnt of that"
                        .formatted(history.name(end.peer()), history.name(end.node())));
    }

    static Cause runEnded() {
        return Cause.root("run-ended", "the run ended first", () -> "the record shows nothing that held it up");
    }

    /** Explains the last UD or UC packet that was dropped, of those to or from a queue pair since it last got one. */
    private Optional<Cause> ofDatagram(QueuePair qp) {
        End end = history.endOf(qp);
        return Stream.of(new QpKey(end.node(), end.qpn()), new QpKey(end.peer(), end.peerQpn()))
                .flatMap(key -> datagrams().getOrDefault(key, List.of()).stream())
                .filter(drop -> drop.time() >= end.heard())
                .max(Observation.TIMELINE)
                .flatMap(drop -> {
                    boolean inbound = history.receiverOf(drop) == end.node();
                    End flow = new End(
                            end.node(),
                            inbound ? history.senderOf(drop) : history.receiverOf(drop),
                            0,
                            0,
                            end.qpn(),
                            inbound ? drop.headers().fromId() : drop.headers().toId(),
                            end.since(),
                            end.heard());
                    return tracer.transport().ofDrops(flow, List.of(drop)).map(cause -> {
                        Cause lost = cause.ledTo(
                                "datagram-lost",
                                () -> (inbound ? "that message" : "the message that it would answer")
                                        + " was lost, and nothing sends it again");
                        return inbound ? lost : lost.inferred();
                    });
                });
    }

    private Map<QpKey, List<Dropped>> datagrams() {
        if (datagrams == null) {
            Map<QpKey, List<Dropped>> index = new HashMap<>();
            history.all(Dropped.class)
                    .filter(drop -> drop.headers().isUnreliable())
                    .forEach(drop -> Stream.of(
                                    new QpKey(
                                            history.senderOf(drop),
                                            drop.headers().fromId()),
                                    new QpKey(
                                            history.receiverOf(drop),
                                            drop.headers().toId()))
                            .filter(key -> key.node >= 0)
                            .forEach(key -> index.computeIfAbsent(key, unused -> new ArrayList<>())
                                    .add(drop)));
            datagrams = index;
        }
        return datagrams;
    }

    private Cause describe(QueuePair qp, Cause reason) {
        return reason.ledTo("qp-waiting", () -> {
            int peer = history.peerOf(qp);
            String other = peer < 0 ? "its peer" : history.name(peer);
            return "QP %s of %s had waited %s for %s%s"
                    .formatted(
                            Words.hex(qp.qpn()),
                            history.name(qp),
                            Quantities.span(qp.time() - qp.idleSince()),
                            switch (qp.awaits()) {
                                case RESPONSE -> "an answer from " + other;
                                case RECEIVER -> other + " to post a receive";
                                case PORT -> "its port to send";
                                case READ_DEPTH -> "leave to start a READ";
                                case MESSAGE -> "a message from " + other;
                            },
                            qp.awaits() == Awaited.MESSAGE
                                    ? ""
                                    : ", with " + Words.counted(qp.requests(), "request") + " outstanding");
        });
    }
}
