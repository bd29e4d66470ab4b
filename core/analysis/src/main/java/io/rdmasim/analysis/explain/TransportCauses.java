package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.CABLE_PULL;
import static io.rdmasim.sim.event.FaultEffect.SWITCH_POWER_LOSS;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.PacketEvent.Impaired;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.SideEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Psn;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Explains what happened to a queue pair: its error completions, its stalls and the drops of its packets. */
final class TransportCauses {
    /** The effects of faults that a queue pair would survive if it retried for longer. */
    private static final Set<FaultEffect> OUTAGES = EnumSet.of(CABLE_PULL, SWITCH_POWER_LOSS);

    /** The ACK timeout is this time, doubled as often as the queue pair's timeout attribute says. */
    private static final long TIMEOUT_UNIT = 4096 * Time.NANOSECOND;

    /** How far ahead of the PSN at which a requester is stuck a response is still taken to be for that requester. */
    private static final int RESPONSE_WINDOW = 1024;

    private final History history;
    private final Outages outages;
    private final PacketCauses packets;
    private final ReceiverCauses receivers;
    private final SubnetCauses subnet;
    private final CheckCauses checks;
    private final CauseTracer tracer;

    TransportCauses(
            History history,
            Outages outages,
            PacketCauses packets,
            ReceiverCauses receivers,
            SubnetCauses subnet,
            CheckCauses checks,
            CauseTracer tracer) {
        this.history = history;
        this.outages = outages;
        this.packets = packets;
        this.receivers = receivers;
        this.subnet = subnet;
        this.checks = checks;
        this.tracer = tracer;
    }

    Optional<Cause> ofCompletion(VerbsEvent.CompletionError error, End end) {
        long time = error.time();
        Optional<FailureEvent> below = history.own(FailureEvent.class, end, time)
                .filter(event -> event.time() == time
                        && (event instanceof RcEvent.RetriesSpent || event instanceof RcEvent.RequestRefused))
                .findFirst();
        if (below.isPresent()) {
            return below.map(tracer::follow);
        }
        return switch (error.status()) {
            case REM_INV_REQ_ERR, REM_ACCESS_ERR, REM_OP_ERR ->
                history.own(RcEvent.RequestRefused.class, end.mirrored(), time)
                        .findFirst()
                        .map(tracer::follow);
            case RETRY_EXC_ERR, RNR_RETRY_EXC_ERR -> Optional.empty();
            case BAD_RESP_ERR -> ofLocalError(end, time, Root.BAD_RESPONSE);
            default ->
                ofLocalError(
                        end, time, Root.of("bad-work-request", "a work request has a wrong key, length or address"));
        };
    }

    /** Explains a local completion error. The request may have been correct, and misread from its ring. */
    private Optional<Cause> ofLocalError(End end, long time, Root otherwise) {
        return receivers
                .ofRing(end, time)
                .or(() -> checks.failedBy(end, time).map(checks::of))
                .or(() -> Optional.of(Cause.root(otherwise)));
    }

    Optional<Cause> ofStuckQp(RcEvent.Stuck stuck, End end) {
        long time = stuck.time();
        if (stuck.rnr()) {
            return ofRnr(end.mirrored(), end.since(), time);
        }
        long from = time - stuck.waited();
        List<Impaired> hit = history.qpPackets(end, from, time);
        // The packet may have been hit before the wait began, because a NAK for it can end the wait at once.
        Supplier<List<Impaired>> samePsn = () -> history.qpPackets(end, end.since(), time).stream()
                .filter(packet -> packet.headers().psn() == stuck.psn())
                .toList();
        Optional<Cause> dropped = ofDrops(end, hit);
        return ofWrongPsn(stuck, end)
                .or(() -> PacketCauses.known(dropped))
                .or(() -> tracer.ofPeersEnd(end, time))
                .or(() -> packets.ofDelays(hit, time - from))
                .or(() -> ofDrops(end, samePsn.get()))
                .or(() -> packets.ofAddress(end.node(), end.peer(), from, time))
                .or(() -> History.only(PacketEvent.Delayed.class, samePsn.get().stream())
                        .findFirst()
                        .filter(unused -> stuck instanceof RcEvent.RetriesSpent)
                        .map(packets::ofDelay))
                .or(() -> packets.pauses().ofSide(end, from, time))
                .or(() -> ofStrayResponses(stuck, end))
                // A packet that is overtaken can cost a whole timeout, however short its own delay.
                .or(() -> History.only(PacketEvent.Delayed.class, hit.stream())
                        .findFirst()
                        .map(packets::ofDelay)
                        .map(Cause::inferred))
                .or(() -> history.deadlocks().anywhere(from, time))
                .or(() -> dropped);
    }

    /** Explains a requester that is stuck at the very packet which the responder got first, and did not expect. */
    private Optional<Cause> ofWrongPsn(RcEvent.Stuck stuck, End end) {
        return checks.failedBy(end.mirrored(), stuck.time())
                .filter(failed -> failed.check() == VerbsEvent.Check.FIRST_PSN && failed.given() == stuck.psn())
                .map(checks::of);
    }

    /** Explains responses that the peer sent to another queue pair or address. Only their PSN ties them to this side. */
    private Optional<Cause> ofStrayResponses(RcEvent.Stuck stuck, End end) {
        List<Impaired> stray = history.responsesOf(end.peer(), stuck.time() - stuck.waited(), stuck.time()).stream()
                .filter(packet -> Math.abs(Psn.distance(packet.headers().psn(), stuck.psn())) < RESPONSE_WINDOW)
                .toList();
        return PacketCauses.known(packets.ofDrops(stray, drop -> ofQpState(drop, end.since())))
                .map(Cause::inferred);
    }

    /** Explains why a packet's queue pair was not there or did not take it, for a sender that was made at {@code since}. */
    Optional<Cause> ofQpState(PacketEvent.Dropped drop, long since) {
        int qpn = drop.headers().toId();
        return subnet.ofStaleLid(drop.headers().to(), since, drop.time())
                .or(() -> history.of(FabricEvent.LidAssigned.class, history.senderOf(drop), 0, since).stream()
                        .reduce((earlier, later) -> later)
                        .flatMap(own -> subnet.ofStaleLid(own.lid(), since, drop.time())))
                .or(() -> history.lastOfQp(VerbsEvent.QpEnded.class, drop.node(), qpn, 0, drop.time())
                        .filter(ended -> !tracer.isTracing(ended))
                        .map(tracer::follow))
                .or(() -> drop.reason() == DropReason.QP_STATE
                        ? checks.failedBy(
                                        drop,
                                        VerbsEvent.Check.NOT_CONNECTED,
                                        VerbsEvent.Check.TRANSPORT,
                                        VerbsEvent.Check.PATH)
                                .map(checks::of)
                        : Optional.of(Cause.root(
                                "no-such-qp",
                                "packets are sent to a QP number that is not in use",
                                () -> "%s had no QP %s".formatted(history.name(drop), Words.hex(qpn)))));
    }

    Optional<Cause> ofRnr(End responder, long from, long until) {
        return history.own(RcEvent.NotReady.class, responder, until)
                .filter(nak -> nak.time() >= from)
                .reduce((earlier, later) -> later)
                .map(receivers::ofEmptyQueue);
    }

    /**
     * Explains why a side's packets were dropped. The advice to change the P_Key index is given only for a queue pair
     * that is connected by hand, since rdma_cm chooses the index itself.
     */
    Optional<Cause> ofDrops(End end, List<Impaired> hit) {
        return packets.ofDrops(
                        hit,
                        drop -> drop.node() == end.node()
                                        && history.receiverOf(drop) == end.node()
                                        && drop.headers().toId() == end.qpn()
                                ? checks.failedBy(drop, VerbsEvent.Check.PATH)
                                        .flatMap(unused -> ofQpState(drop, end.since()))
                                : tracer.ofPeersEnd(end, drop.time())
                                        .or(() -> tracer.ofOwnFailure(end, drop.time(), any -> true))
                                        .or(() -> ofQpState(drop, end.since())))
                .map(cause -> PacketCauses.isWrongPkey(cause) && isConnectedByHand(end)
                        ? cause.remedy(Remedy.PKEY_INDEX)
                        : cause);
    }

    private boolean isConnectedByHand(End end) {
        return end.localId() == 0
                && history.own(SideEvent.class, end, Time.NEVER).allMatch(event -> event.localId() == 0);
    }

    /** Returns the least timeout with which the seventh retry comes well after an outage, when the routes are back too. */
    private static int timeoutThatOutlasts(long outage) {
        long needed = (outage + outage / 4 + 100 * Time.MILLISECOND) / 7;
        return IntStream.range(1, 31)
                .filter(timeout -> TIMEOUT_UNIT << timeout >= needed)
                .findFirst()
                .orElse(31);
    }

    /** Adds the advice to retry for longer, if the retries would then have got through. */
    Cause withRemedy(RcEvent.RetriesSpent event, Cause cause) {
        List<String> reasons = cause.chain().skip(1).map(Cause::mechanism).toList();
        if (reasons.get(0).equals(PacketCauses.DELAYED)) {
            return cause.remedy(Remedy.OUTLAST_DELAY);
        }
        long over = outages.endOf(cause.root());
        return OUTAGES.contains(cause.root().effect())
                        && over != Time.NEVER
                        && reasons.equals(List.of(PacketCauses.DROPPED, Outages.LINK_DOWN))
                        && !losesGid(history.endOf(event), over)
                ? cause.remedy(Remedy.OUTLAST_OUTAGE, timeoutThatOutlasts(over - (event.time() - event.waited())))
                : cause;
    }

    /** Tells whether either side's GID is deleted by a time, which no number of retries gets past. */
    private boolean losesGid(End end, long until) {
        return Stream.of(end.node(), end.peer())
                .flatMap(node -> history.of(FaultEvent.Begin.class, node, end.since(), until).stream())
                .anyMatch(fault -> fault.effect() == FaultEffect.GID_CHANGE);
    }
}
