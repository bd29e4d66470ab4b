package io.rdmasim.analysis.explain;


import static io.rdmasim.sim.event.FaultEffect.ADDRESS_CHANGE;
import static io.rdmasim.sim.event.FaultEffect.CABLE_PULL;
import static io.rdmasim.sim.event.FaultEffect.DEVICE_REMOVAL;
import static io.rdmasim.sim.event.FaultEffect.HOST_POWER_LOSS;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_EXIT;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_PAUSE;
import static io.rdmasim.sim.event.FaultEffect.SWITCH_POWER_LOSS;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.PacketEvent.Impaired;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.SideEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.PacketKind;
import io.rdmasim.sim.wire.Psn;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Traces a failure back, across both sides of its connection, to the first thing that went wrong. */
final class CauseTracer implements FailureEvent.Visitor<Cause> {
    /**
     * The events that can end one side of a connection. Among events at the same instant, one that stands earlier in
     * this list caused the others.
     */
    private static final List<Class<? extends FailureEvent>> TERMINAL_EVENTS = List.of(
            VerbsEvent.CompletionError.class,
            RcEvent.RequestRefused.class,
            VerbsEvent.NeighbourTimeout.class,
            IbCmEvent.Timeout.class,
            IbCmEvent.Stale.class,
            IbCmEvent.Rejected.class,
            RdmaCmEvent.IdError.class,
            ConnectionEvent.Lost.class,
            ConnectionEvent.Failed.class,
            IbCmEvent.Close.class,
            AppEvent.GaveUp.class,
            VerbsEvent.QpEnded.class);

    /** The effects of faults that a queue pair would survive if it retried for longer. */
    private static final Set<FaultEffect> OUTAGES = EnumSet.of(CABLE_PULL, SWITCH_POWER_LOSS);

    /** The ACK timeout is this time, doubled as often as the queue pair's timeout attribute says. */
    private static final long TIMEOUT_UNIT = 4096 * Time.NANOSECOND;

    /** How far ahead of the PSN at which a requester is stuck a response is still taken to be for that requester. */
    private static final int RESPONSE_WINDOW = 1024;

    /** -ETIMEDOUT, as the status of an rdma_cm event. */
    private static final int TIMED_OUT = -110;

    /** How far from a program's exit the release of its connections may lie. */
    private static final long RELEASE = 10 * Time.MILLISECOND;

    private final History history;
    private final NodeFaults faults;
    private final Outages outages;
    private final PacketCauses packets;
    private final ReceiverCauses receivers;
    private final SubnetCauses subnet;
    private final CheckCauses checks;
    private final TimeoutCauses timeouts;
    private final CallCauses calls;
    private final ListenerCauses listeners;
    private final AppCauses apps;
    private final EventDescriptions descriptions;
    private final Map<FailureEvent, Cause> traced = new HashMap<>();

    /**
     * The events that are being traced at the moment. They are skipped as causes, so that no event becomes its own
     * cause.
     */
    private final Set<FailureEvent> inProgress = new HashSet<>();

    CauseTracer(
            History history,
            Topology topology,
            NodeFaults faults,
            Outages outages,
            SubnetCauses subnet,
            PacketCauses packets) {
        this.subnet = subnet;
        checks = new CheckCauses(history);
        timeouts = new TimeoutCauses(history);
        calls = new CallCauses(history, faults, subnet, packets, this);
        this.history = history;
        this.faults = faults;
        this.outages = outages;
        this.packets = packets;
        receivers = new ReceiverCauses(history, faults);
        apps = new AppCauses(history, topology, faults);
        listeners = new ListenerCauses(history, faults, this::ofFailedProgram);
        descriptions = new EventDescriptions(history);
    }

    /** Returns the chain of causes whose first link is the event. */
    Cause follow(FailureEvent event) {
        Cause cause = traced.get(event);
        if (cause == null) {
            inProgress.add(event);
            cause = event.accept(this);
            inProgress.remove(event);
            traced.put(event, cause);
        }
        return cause;
    }

    @Override
    public Cause visit(IbCmEvent.Refused event) {
        return listeners.ofRefusal(event);
    }

    @Override
    public Cause visit(IbCmEvent.Stale event) {
        return listeners.ofStale(event);
    }

    @Override
    public Cause visit(RcEvent.RequestRefused event) {
        return receivers.ofRefusal(event);
    }

    @Override
    public Cause visit(IbCmEvent.RejSent event) {
        return link(event, () -> descriptions.of(event), end -> ofReject(end, event.time()));
    }

    @Override
    public Cause visit(IbCmEvent.Rejected event) {
        return link(
                event,
                () -> descriptions.of(event),
                end -> ofPeersRefusal(end, event.time()).or(() -> ofFirstFailure(end.mirrored(), event.time())));
    }

    @Override
    public Cause visit(IbCmEvent.Timeout event) {
        return link(event, () -> descriptions.of(event), end -> ofSilence(end, end.heard(), event.time()));
    }

    @Override
    public Cause visit(IbCmEvent.Close event) {
        return link(event, () -> descriptions.of(event), end -> ofClose(event, end));
    }

    @Override
    public Cause visit(RdmaCmEvent.IdError event) {
        return link(event, () -> descriptions.of(event), end -> ofCmError(event, end));
    }

    @Override
    public Cause visit(RcEvent.Stall event) {
        return link(event, () -> descriptions.of(event), end -> ofStuckQp(event, end));
    }

    @Override
    public Cause visit(RcEvent.RetriesSpent event) {
        Cause cause = link(event, () -> descriptions.of(event), end -> ofStuckQp(event, end));
        List<String> reasons = cause.chain().skip(1).map(Cause::mechanism).toList();
        if (reasons.get(0).equals(PacketCauses.DELAYED)) {
            return cause.remedy(Remedy.OUTLAST_DELAY);
        }
        long over = outages.endOf(cause.root());
        return OUTAGES.contains(cause.root().effect())
                        && over != Time.NEVER
                        && reasons.equals(List.of(PacketCauses.DROPPED, Outages.LINK_DOWN))
                ? cause.remedy(Remedy.OUTLAST_OUTAGE, timeoutThatOutlasts(over - (event.time() - event.waited())))
                : cause;
    }

    /** Returns the least timeout with which the seventh retry comes well after an outage, when the routes are back too. */
    private static int timeoutThatOutlasts(long outage) {
        long needed = (outage + outage / 4 + 100 * Time.MILLISECOND) / 7;
        return IntStream.range(1, 31)
                .filter(timeout -> TIMEOUT_UNIT << timeout >= needed)
                .findFirst()
                .orElse(31);
    }

    @Override
    public Cause visit(VerbsEvent.CompletionError event) {
        return link(event, () -> descriptions.of(event), end -> ofCompletion(event, end));
    }

    @Override
    public Cause visit(VerbsEvent.CqOverrun event) {
        return link(event, () -> descriptions.of(event), end -> Optional.of(receivers.ofOverrun(end, event.time())));
    }

    @Override
    public Cause visit(VerbsEvent.NeighbourTimeout event) {
        return link(
                event,
                () -> descriptions.of(event),
                end -> packets.ofAddress(end.node(), end.peer(), end.since(), event.time()));
    }

    @Override
    public Cause visit(ConnectionEvent.Lost event) {
        return link(
                event, () -> descriptions.of(event), end -> ofConnection(event.why(), end, end.heard(), event.time()));
    }

    @Override
    public Cause visit(ConnectionEvent.Failed event) {
        return link(event, () -> descriptions.of(event), end -> ofAttempt(event.why(), end, event.time()));
    }

    @Override
    public Cause visit(AppEvent.GaveUp event) {
        // What a connection waits for may have been lost at any time, but recent losses come first.
        return link(
                event,
                () -> descriptions.of(event),
                end -> PacketCauses.known(ofConnection(event.why(), end, end.heard(), event.time()))
                        .or(() -> ofConnection(event.why(), end, end.since(), event.time())));
    }

    @Override
    public Cause visit(AppEvent.CallFailed event) {
        return calls.of(event).ledTo(event.type().name(), () -> descriptions.of(event));
    }

    @Override
    public Cause visit(AppEvent.TcpFailed event) {
        return link(event, () -> descriptions.of(event), end -> calls.of(event, end));
    }

    @Override
    public Cause visit(VerbsEvent.QpEnded event) {
        End end = history.endOf(event);
        long time = event.time();
        Supplier<String> words = () -> descriptions.of(event);
        return ofFirstFailure(end, time)
                .or(() -> ofFailedProgram(end.node(), Math.max(end.since(), time - RELEASE), time + RELEASE))
                .or(() -> calls.at(end.node(), time))
                .or(() -> outages.ofHost(end.node(), time - RELEASE, time).map(Cause::inferred))
                .map(cause -> cause.ledTo(event.type().name(), words))
                .orElseGet(() -> Cause.root(
                        "qp-ended",
                        "the app on " + history.name(event) + " ended a queue pair that its peer still used",
                        words));
    }

    Optional<Cause> ofSilentTcp(int node, int app, long time) {
        return calls.ofSilentTcp(node, app, time);
    }

    /** Explains an error that an app counted without saying what had failed. */
    Cause ofError(AppEvent.ErrorCounted error) {
        int node = error.node();
        return calls.at(node, error.time())
                .orElseGet(() -> apps.lastEnding(error)
                        .map(ended -> follow(ended).inferred())
                        .or(() -> ofWhatAnAppSaw(error, 0))
                        .orElseGet(() -> AppCauses.ofItsOwn("an app on " + history.name(error)))
                        .ledTo(
                                error.type().name(),
                                () -> "an app on %s counted an error at %s"
                                        .formatted(history.name(error), Quantities.at(error.time()))));
    }

    /** Explains the last failure of any connection between the two hosts of a side, since that side was made. */
    Optional<Cause> ofLastFailureBetween(End end, long until) {
        return Stream.of(end, end.mirrored())
                .flatMap(side -> Stream.<List<? extends FailureEvent>>of(
                                history.of(RcEvent.Stall.class, side.node(), end.since(), until),
                                history.of(VerbsEvent.CompletionError.class, side.node(), end.since(), until),
                                history.of(IbCmEvent.Timeout.class, side.node(), end.since(), until))
                        .<FailureEvent>flatMap(List::stream)
                        .filter(event -> history.peerOf(event) == side.peer() && !inProgress.contains(event)))
                .max(Comparator.comparingLong(FailureEvent::time))
                .map(this::follow);
    }

    @Override
    public Cause visit(AppEvent.Corrupt event) {
        return link(
                event,
                () -> descriptions.of(event),
                end -> receivers
                        .ofRings(end.node(), event.time())
                        .or(() -> Optional.of(Cause.root(
                                        "wrong-data",
                                        "an app got other data than it expected",
                                        () ->
                                                "of something in the apps: the transport checks every packet, and no ring was misread")
                                .inferred())));
    }

    @Override
    public Cause visit(AppEvent.Failed event) {
        return ofAppFailure(event, event.name(), 0).ledTo(event.type().name(), () -> descriptions.of(event));
    }

    @Override
    public Cause visit(ProgramEvent.Exited event) {
        return ofAppFailure(event, event.name(), event.since())
                .ledTo(event.type().name(), () -> descriptions.of(event));
    }

    private Cause ofAppFailure(Event failure, String app, long since) {
        return ofWhatAnAppSaw(failure, since).orElseGet(() -> AppCauses.ofItsOwn("the app '" + app + "'"));
    }

    /** No record links an app's failure to what it saw, so this is inferred from what befell its host just before. */
    private Optional<Cause> ofWhatAnAppSaw(Event failure, long since) {
        return apps.seenBefore(failure, since)
                .filter(seen -> !inProgress.contains(seen))
                .findFirst()
                .map(this::follow)
                .or(() -> apps.ofFault(failure))
                .map(Cause::inferred)
                .or(() -> receivers.ofRings(failure.node(), failure.time()))
                .or(() -> subnet.isUnconfigured(failure.node(), failure.time())
                        ? Optional.of(subnet.ofUnconfigured(failure.node(), failure.time())
                                .inferred())
                        : Optional.empty());
    }

    /** Empty unless a program on the node's machine failed between the two times, which released all that it held. */
    private Optional<Cause> ofFailedProgram(int node, long from, long until) {
        return apps.failedProgram(node, from, until)
                .filter(exit -> !inProgress.contains(exit))
                .map(this::follow);
    }

    /**
     * Puts an event in front of the chain that {@code rule} finds for its side. If no host has the peer's address, that
     * is the cause and the rule is not used. A completion error always uses the rule, so that its chain includes the
     * transport's event.
     */
    private Cause link(FailureEvent event, Supplier<String> words, Function<End, Optional<Cause>> rule) {
        Cause reason = Address.isUnowned(event.peer()) && !(event instanceof VerbsEvent.CompletionError)
                ? PacketCauses.noSuchAddress("no host has " + Address.text(event.peer()))
                : rule.apply(history.endOf(event)).orElse(Cause.UNKNOWN);
        return reason.ledTo(event.type().name(), words);
    }

    /** Explains a failed attempt. One that ran out of time is explained by what it had waited for longest. */
    private Optional<Cause> ofAttempt(Ending why, End end, long time) {
        Optional<RdmaCmEvent.TimedOut> timedOut = why == Ending.TIMEOUT ? timeouts.of(end, time) : Optional.empty();
        if (timedOut.isEmpty()) {
            return ofConnection(why, end, end.since(), time);
        }
        RdmaCmEvent.TimedOut attempt = timedOut.get();
        Cause reason = timeouts.ofAddressQueue(attempt)
                .or(() -> ofConnection(why, end, end.since(), time))
                .or(() -> TimeoutCauses.mostly(attempt, RdmaCmEvent.Stage.ADDRESS)
                        ? packets.ofResolution(end.node(), end.peer(), end.since(), time)
                        : Optional.empty())
                .or(() -> TimeoutCauses.mostly(attempt, RdmaCmEvent.Stage.ROUTE)
                        ? packets.ofAwaitedPath(end.node(), end.since(), time)
                        : Optional.empty())
                .orElseGet(() -> TimeoutCauses.ofShortLimit(attempt));
        return Optional.of(TimeoutCauses.withStages(attempt, reason));
    }

    private Optional<Cause> ofConnection(Ending why, End end, long silentSince, long time) {
        if (why == Ending.PROCESS_EXIT
                && faults.during(end.node(), time, time, PROCESS_EXIT, HOST_POWER_LOSS)
                        .isEmpty()) {
            Optional<Cause> program = ofFailedProgram(end.node(), time - RELEASE, time + RELEASE);
            if (program.isPresent()) {
                return program;
            }
        }
        Optional<FaultEvent.Begin> fault = switch (why) {
            case PROCESS_EXIT -> faults.last(end.node(), time, PROCESS_EXIT, HOST_POWER_LOSS);
            case DEVICE_REMOVAL -> faults.last(end.node(), time, DEVICE_REMOVAL);
            case ADDR_CHANGE -> faults.last(end.node(), time, ADDRESS_CHANGE);
            case CALL_FAILED -> faults.during(end.node(), end.since(), time, DEVICE_REMOVAL);
            default -> Optional.empty();
        };
        boolean endedByPeer = why == Ending.REJECTED || why == Ending.DISCONNECTED;
        return fault.map(faults::causeOf)
                .or(() -> endedByPeer ? ofPeersRefusal(end, time) : Optional.empty())
                .or(() -> history.errorsBeforeSending(end, time)
                        .filter(error -> error.event() == cmEventOf(why))
                        .findFirst()
                        .map(this::follow))
                .or(() -> ofOwnFailure(end, time, CauseTracer::isNotClose))
                .or(() -> why == Ending.TIMEOUT || lostFarewell(end, time).isPresent()
                        ? Optional.empty()
                        : ofPeersRefusal(end, time))
                .or(() -> calls.foundNoRoom(end.node(), time) ? ofFullSendQueue(end, time) : Optional.empty())
                .or(() -> why == Ending.CALL_FAILED || why == Ending.REJECTED
                        ? calls.at(end.node(), time)
                        : Optional.empty())
                .or(() -> why == Ending.CALL_FAILED ? ofRefusedCall(end, time) : Optional.empty())
                .or(() -> ofSilence(end, silentSince, time));
    }

    private Optional<Cause> ofFullSendQueue(End end, long time) {
        return PacketCauses.known(ofDrops(end, history.qpPackets(end, end.since(), time)))
                .map(drops -> drops.inferred()
                        .ledTo("queue-full", () -> "a post failed with ENOMEM, as earlier requests had not completed"));
    }

    /** Returns the rdma_cm event that an app reports with this ending, or null if there is none. */
    private static CmEvent.@Nullable Type cmEventOf(Ending why) {
        return switch (why) {
            case ADDR_ERROR -> CmEvent.Type.ADDR_ERROR;
            case ROUTE_ERROR -> CmEvent.Type.ROUTE_ERROR;
            case CONNECT_ERROR -> CmEvent.Type.CONNECT_ERROR;
            case UNREACHABLE -> CmEvent.Type.UNREACHABLE;
            case REJECTED -> CmEvent.Type.REJECTED;
            case DISCONNECTED -> CmEvent.Type.DISCONNECTED;
            case DEVICE_REMOVAL -> CmEvent.Type.DEVICE_REMOVAL;
            case ADDR_CHANGE -> CmEvent.Type.ADDR_CHANGE;
            case COMPLETION_ERROR, TIMEOUT, CALL_FAILED, PROCESS_EXIT -> null;
        };
    }

    /** Explains why an rdma_cm call failed. A port that is down, or has no LID yet, refuses path queries. */
    private Optional<Cause> ofRefusedCall(End end, long time) {
        return outages.ofHost(end.node(), time, time)
                .or(() -> subnet.isUnconfigured(end.node(), time)
                        ? Optional.of(subnet.ofUnconfigured(end.node(), time))
                        : Optional.empty())
                .map(Cause::inferred);
    }

    private Optional<Cause> ofCompletion(VerbsEvent.CompletionError error, End end) {
        long time = error.time();
        Optional<FailureEvent> below = history.own(FailureEvent.class, end, time)
                .filter(event -> event.time() == time
                        && (event instanceof RcEvent.RetriesSpent || event instanceof RcEvent.RequestRefused))
                .findFirst();
        if (below.isPresent()) {
            return below.map(this::follow);
        }
        return switch (error.status()) {
            case REM_INV_REQ_ERR, REM_ACCESS_ERR, REM_OP_ERR ->
                history.own(RcEvent.RequestRefused.class, end.mirrored(), time)
                        .findFirst()
                        .map(this::follow);
            case RETRY_EXC_ERR, RNR_RETRY_EXC_ERR -> Optional.empty();
            case BAD_RESP_ERR ->
                ofLocalError(end, time, "bad-response", "a response did not fit its request, as when the MTUs differ");
            default -> ofLocalError(end, time, "bad-work-request", "a work request has a wrong key, length or address");
        };
    }

    /** Explains a local completion error. The request may have been correct, and misread from its ring. */
    private Optional<Cause> ofLocalError(End end, long time, String kind, String summary) {
        return receivers
                .ofRing(end, time)
                .or(() -> checks.failedBy(end, time).map(checks::of))
                .or(() -> Optional.of(Cause.root(kind, summary)));
    }

    private Optional<Cause> ofStuckQp(RcEvent.Stuck stuck, End end) {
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
                .or(() -> ofPeersEnd(end, time))
                .or(() -> packets.ofDelays(hit, time - from))
                .or(() -> ofDrops(end, samePsn.get()))
                .or(() -> packets.ofAddress(end.node(), end.peer(), from, time))
                .or(() -> History.only(PacketEvent.Delayed.class, samePsn.get().stream())
                        .findFirst()
                        .filter(unused -> stuck instanceof RcEvent.RetriesSpent)
                        .map(packets::ofDelay))
                .or(() -> history.deadlocks().ofSide(end, from, time))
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
                        .filter(ended -> !inProgress.contains(ended))
                        .map(this::follow))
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
                                () -> "%s had no QP %s".formatted(history.name(drop), Quantities.hex(qpn)))));
    }

    Optional<Cause> ofRnr(End responder, long from, long until) {
        return history.own(RcEvent.NotReady.class, responder, until)
                .filter(nak -> nak.time() >= from)
                .reduce((earlier, later) -> later)
                .map(receivers::ofEmptyQueue);
    }

    private Optional<Cause> ofCmError(RdmaCmEvent.IdError error, End end) {
        long time = error.time();
        boolean timedOut = error.status() == TIMED_OUT;
        return switch (error.event()) {
            case MULTICAST_ERROR ->
                timedOut
                        ? packets.ofAdministration(
                                end.node(), history.joinPackets(end.node(), end.since(), time), end.since(), time)
                        : Optional.of(
                                subnet.ofLostMembership(end.node(), error.status() == -Errno.ENETRESET.number(), time));
            case ADDR_ERROR ->
                faults.during(end.node(), time, time, DEVICE_REMOVAL)
                        .map(faults::causeOf)
                        .or(() -> timedOut ? Optional.empty() : Optional.of(ofUnusableAddress(error)))
                        .or(() -> ofUnresolved(end, end.since(), time));
            case ROUTE_ERROR ->
                timedOut
                        ? packets.ofAwaitedPath(end.node(), end.since(), time)
                        : subnet.ofNoPath(end.node(), end.peer(), 0, time)
                                .or(() -> Optional.of(subnet.ofUnexplainedNoPath(end.node(), end.peer(), time)));
            default ->
                (timedOut ? Optional.<Cause>empty() : ofPeersRefusal(end, time))
                        .or(() -> error.status() > 0
                                ? Optional.of(
                                        Cause.root("closed-by-app", "an app chose to close or refuse the connection"))
                                : ofSilence(end, end.since(), time));
        };
    }

    /** Explains an address query that failed without asking the network. */
    private Cause ofUnusableAddress(RdmaCmEvent.IdError error) {
        return error.status() == -Errno.ENETUNREACH.number()
                ? Cause.root(
                        "no-source-address", history.name(error) + " has no address of the kind that its app asked for")
                : PacketCauses.noSuchAddress("no host has the name or address that an app asked for");
    }

    /** Explains a REJ by the event that decided on it, which the same node recorded at the same instant. */
    private Optional<Cause> ofReject(End end, long time) {
        return (end.remoteId() == 0
                        ? history.own(FailureEvent.class, end, time)
                        : history.peersView(end.mirrored(), time).stream())
                .filter(event ->
                        event.time() == time && event.node() == end.node() && !(event instanceof ConnectionEvent))
                .findFirst()
                .map(this::follow);
    }

    /**
     * Explains why a side closed its connection. The cause may lie in another connection, because an app may close
     * several when one fails.
     */
    private Optional<Cause> ofClose(IbCmEvent.Close close, End end) {
        long time = close.time();
        return ofFirstFailure(end, time, CauseTracer::isNotClose)
                .or(() -> ofFailedProgram(end.node(), Math.max(end.since(), time - RELEASE), time + RELEASE))
                .or(() -> history.own(ConnectionEvent.Ended.class, end, Time.NEVER)
                        .filter(event -> !inProgress.contains(event))
                        .findFirst()
                        .filter(event -> event.time() - time < Time.SECOND && event.why() == Ending.TIMEOUT)
                        .map(this::follow))
                .or(() -> calls.at(end.node(), time))
                .or(() -> ofCircumstances(close, end).map(Cause::inferred))
                .or(() -> listeners.ofKeepAliveExpiry(close))
                .or(() -> Optional.of(Cause.root("closed-by-app", "an app chose to close or refuse the connection")));
    }

    /** Looks for what may have made an app close a connection to which nothing had happened. */
    private Optional<Cause> ofCircumstances(IbCmEvent.Close close, End end) {
        long time = close.time();
        return siblings(ConnectionEvent.Lost.class, end, time)
                .findFirst()
                .map(this::follow)
                .or(() -> siblings(ConnectionEvent.Failed.class, end, time)
                        .findFirst()
                        .map(this::follow))
                .or(() -> siblings(VerbsEvent.CompletionError.class, end, time)
                        .findFirst()
                        .map(this::follow))
                .or(() -> faults.first(end.node(), end.since(), time, ADDRESS_CHANGE)
                        .map(faults::causeOf))
                .or(() -> Stream.concat(
                                Stream.of(close),
                                siblings(IbCmEvent.Close.class, end, time).limit(4))
                        .map(history::endOf)
                        .flatMap(each ->
                                PacketCauses.known(
                                        ofSilence(each, Math.max(each.heard(), time - 10 * Time.SECOND), time))
                                        .stream())
                        .findFirst());
    }

    /** Returns the host's events of one kind that concern the same peer, in the millisecond before {@code time}. */
    private <T extends Record & FailureEvent> Stream<T> siblings(Class<T> kind, End end, long time) {
        return history.of(kind, end.node(), time - Time.MILLISECOND, time).stream()
                .filter(event -> history.peerOf(event) == end.peer() && !inProgress.contains(event));
    }

    /** Explains why a side got no answer between two times. */
    Optional<Cause> ofSilence(End end, long from, long until) {
        List<Impaired> hit = Stream.of(history.cmPackets(end, from, until), history.qpPackets(end, from, until))
                .flatMap(List::stream)
                // What a side sends as it gives up cannot be why it gave up.
                .filter(packet -> packet.time() < until || !isFarewell(packet))
                .sorted(Observation.TIMELINE)
                .toList();
        Optional<FailureEvent> refusal = history.peersView(end, until).stream()
                .filter(event -> (event instanceof IbCmEvent.Refused || event instanceof IbCmEvent.Stale)
                        && event.time() >= from)
                .findFirst();
        Optional<Cause> dropped = ofDrops(end, hit);
        return PacketCauses.known(dropped)
                .or(() -> refusal.map(this::follow))
                .or(() -> ofPeersEnd(end, until))
                .or(() -> ofPause(end, from, until))
                .or(() -> ofRnr(end.mirrored(), end.since(), until).or(() -> ofRnr(end, from, until)))
                .or(() -> from == end.since() ? ofUnresolved(end, from, until) : Optional.empty())
                .or(() -> packets.ofDelays(
                        Stream.concat(hit.stream(), history.saPackets(end.node(), from, until).stream())
                                .toList(),
                        until - from))
                .or(() -> history.deadlocks().ofSide(end, from, until))
                .or(() -> timeouts.ofSlowPeer(end, until - from))
                // What the side waits for may have been lost just before the last packet that it did get.
                .or(() -> ofDrops(end, history.qpPackets(end, Math.max(end.since(), 2 * from - until), until))
                        .map(Cause::inferred))
                .or(() -> history.deadlocks().anywhere(from, until))
                .or(() -> dropped);
    }

    /**
     * Explains why an id could not resolve its address or its route. Over IPoIB, resolving an address also needs a path
     * query.
     */
    private Optional<Cause> ofUnresolved(End end, long from, long until) {
        return PacketCauses.known(packets.ofQueries(end.node(), from, until))
                .or(() -> end.localId() == 0 && end.qpn() == 0
                        ? packets.ofResolution(end.node(), end.peer(), from, until)
                        : packets.ofAddress(end.node(), end.peer(), from, until));
    }

    /** Explains a wait by a frozen process. The peer's process has no part in it until this side has sent it something. */
    private Optional<Cause> ofPause(End end, long from, long until) {
        return faults.during(end.peer(), from, until, PROCESS_PAUSE)
                .filter(unused -> end.localId() != 0 || end.qpn() != 0)
                .or(() -> faults.during(end.node(), from, until, PROCESS_PAUSE))
                .map(pause -> faults.causeOf(pause).inferred());
    }

    private static boolean isFarewell(Impaired packet) {
        return packet.headers().kind() == PacketKind.CM_DREQ || packet.headers().kind() == PacketKind.CM_REJ;
    }

    /** Returns a DREQ or a REJ by which the peer ended the connection, and that was dropped on its way. */
    private Optional<PacketEvent.Dropped> lostFarewell(End end, long until) {
        return History.only(PacketEvent.Dropped.class, history.cmPackets(end, end.since(), until).stream())
                .filter(drop -> isFarewell(drop) && history.senderOf(drop) == end.peer())
                .findFirst();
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
                                : ofPeersEnd(end, drop.time())
                                        .or(() -> ofOwnFailure(end, drop.time(), any -> true))
                                        .or(() -> ofQpState(drop, end.since())))
                .map(cause -> PacketCauses.isWrongPkey(cause) && isConnectedByHand(end)
                        ? cause.remedy(Remedy.PKEY_INDEX)
                        : cause);
    }

    private boolean isConnectedByHand(End end) {
        return end.localId() == 0
                && history.own(SideEvent.class, end, Time.NEVER).allMatch(event -> event.localId() == 0);
    }

    Optional<Cause> ofPeersEnd(End end, long until) {
        // A host starts its QP numbers over after a crash, so what it records later is about another queue pair.
        long last = end.peerQpn() == 0
                ? until
                : faults.first(end.peer(), end.heard(), until, HOST_POWER_LOSS)
                        .map(Event::time)
                        .orElse(until);
        return end.peer() < 0 ? Optional.empty() : ofFirstFailure(end.mirrored(), last);
    }

    /**
     * Explains why the peer refused or closed this id. A full backlog is the last choice, because it only drops a
     * request, which is then sent again.
     */
    private Optional<Cause> ofPeersRefusal(End end, long until) {
        return history.peersView(end, until).stream()
                .filter(event -> !(event instanceof IbCmEvent.Rejected) && !inProgress.contains(event))
                .min(Comparator.comparing(event ->
                        event instanceof IbCmEvent.Refused refused && refused.why() == IbCmEvent.Refusal.BACKLOG_FULL))
                .map(this::follow);
    }

    Optional<Cause> ofFirstFailure(End end, long until) {
        return ofFirstFailure(end, until, any -> true);
    }

    /** Explains the first failure of a side, or a fault that ended its process, host or adapter before that. */
    private Optional<Cause> ofFirstFailure(End end, long until, Predicate<FailureEvent> counts) {
        Optional<FailureEvent> failure = firstFailure(end, until, counts);
        long since = failure.map(history::endOf).orElse(end).since();
        return faults.first(
                        end.node(),
                        since,
                        failure.map(Event::time).orElse(until),
                        PROCESS_EXIT,
                        HOST_POWER_LOSS,
                        DEVICE_REMOVAL)
                .map(faults::causeOf)
                .or(() -> failure.map(this::follow));
    }

    private Optional<Cause> ofOwnFailure(End end, long until, Predicate<FailureEvent> counts) {
        return firstFailure(end, until, counts).map(this::follow);
    }

    private Optional<FailureEvent> firstFailure(End end, long until, Predicate<FailureEvent> counts) {
        return history.own(FailureEvent.class, end, until)
                .filter(event ->
                        TERMINAL_EVENTS.contains(event.getClass()) && !inProgress.contains(event) && counts.test(event))
                .min(Comparator.comparingLong(FailureEvent::time)
                        .thenComparingInt(event -> TERMINAL_EVENTS.indexOf(event.getClass())));
    }

    private static boolean isNotClose(FailureEvent event) {
        return !(event instanceof IbCmEvent.Close || event instanceof VerbsEvent.QpEnded);
    }
}
