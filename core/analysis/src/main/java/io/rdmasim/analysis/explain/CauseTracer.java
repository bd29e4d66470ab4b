package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.DEVICE_REMOVAL;
import static io.rdmasim.sim.event.FaultEffect.HOST_POWER_LOSS;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_EXIT;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.CollectiveEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Topology;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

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

    /** How far from a program's exit the release of its connections may lie. */
    static final long RELEASE = 10 * Time.MILLISECOND;

    private final History history;
    private final NodeFaults faults;
    private final Outages outages;
    private final PacketCauses packets;
    private final ReceiverCauses receivers;
    private final SubnetCauses subnet;
    private final CallCauses calls;
    private final ListenerCauses listeners;
    private final AppCauses apps;
    private final EventDescriptions descriptions;
    private final TransportCauses transport;
    private final ConnectionCauses connections;
    private final CollectiveCauses collectives;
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
        CheckCauses checks = new CheckCauses(history);
        TimeoutCauses timeouts = new TimeoutCauses(history);
        calls = new CallCauses(history, topology, faults, subnet, packets, this);
        this.history = history;
        this.faults = faults;
        this.outages = outages;
        this.packets = packets;
        receivers = new ReceiverCauses(history, faults);
        apps = new AppCauses(history, topology, faults);
        listeners = new ListenerCauses(history, faults, this::ofFailedProgram);
        descriptions = new EventDescriptions(history);
        transport = new TransportCauses(history, outages, packets, receivers, subnet, checks, this);
        connections = new ConnectionCauses(
                history, faults, outages, packets, subnet, timeouts, calls, listeners, transport, this);
        collectives = new CollectiveCauses(
                history,
                topology,
                faults,
                calls,
                this,
                new CollectiveStalls(history, topology, faults, outages, packets, this));
    }

    TransportCauses transport() {
        return transport;
    }

    ConnectionCauses connections() {
        return connections;
    }

    CollectiveCauses collectives() {
        return collectives;
    }

    /** Tells whether an event is being traced at the moment, so that it cannot be a cause. */
    boolean isTracing(FailureEvent event) {
        return inProgress.contains(event);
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
        return link(event, () -> descriptions.of(event), end -> connections.ofReject(end, event.time()));
    }

    @Override
    public Cause visit(IbCmEvent.Rejected event) {
        return link(
                event,
                () -> descriptions.of(event),
                end -> connections
                        .ofPeersRefusal(end, event.time())
                        .or(() -> ofFirstFailure(end.mirrored(), event.time())));
    }

    @Override
    public Cause visit(IbCmEvent.Timeout event) {
        return link(event, () -> descriptions.of(event), end -> connections.ofSilence(end, end.heard(), event.time()));
    }

    @Override
    public Cause visit(IbCmEvent.Close event) {
        return link(event, () -> descriptions.of(event), end -> connections.ofClose(event, end));
    }

    @Override
    public Cause visit(RdmaCmEvent.IdError event) {
        return link(event, () -> descriptions.of(event), end -> connections.ofCmError(event, end));
    }

    @Override
    public Cause visit(RcEvent.Stall event) {
        return link(event, () -> descriptions.of(event), end -> transport.ofStuckQp(event, end));
    }

    @Override
    public Cause visit(RcEvent.RetriesSpent event) {
        return transport.withRemedy(
                event, link(event, () -> descriptions.of(event), end -> transport.ofStuckQp(event, end)));
    }

    @Override
    public Cause visit(VerbsEvent.CompletionError event) {
        return link(event, () -> descriptions.of(event), end -> transport.ofCompletion(event, end));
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
    public Cause visit(VerbsEvent.CallRefused event) {
        return calls.of(event);
    }

    @Override
    public Cause visit(ConnectionEvent.Lost event) {
        return link(
                event,
                () -> descriptions.of(event),
                end -> connections.ofConnection(event.why(), end, end.heard(), event.time()));
    }

    @Override
    public Cause visit(ConnectionEvent.Failed event) {
        return link(event, () -> descriptions.of(event), end -> connections.ofAttempt(event.why(), end, event.time()));
    }

    @Override
    public Cause visit(AppEvent.GaveUp event) {
        // What a connection waits for may have been lost at any time, but recent losses come first.
        return link(
                event,
                () -> descriptions.of(event),
                end -> PacketCauses.known(connections.ofConnection(event.why(), end, end.heard(), event.time()))
                        .or(() -> connections.ofConnection(event.why(), end, end.since(), event.time())));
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
                .or(() -> collectives.ofFailureAt(end.node(), time))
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
        return collectives
                .ofFailureAt(node, error.time())
                .or(() -> calls.at(node, error.time()))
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
    public Cause visit(CollectiveEvent.Failed event) {
        return collectives.of(event);
    }

    @Override
    public Cause visit(ProgramEvent.Exited event) {
        return ofAppFailure(event, event.name(), event.since())
                .ledTo(event.type().name(), () -> descriptions.of(event));
    }

    private Cause ofAppFailure(Event failure, String app, long since) {
        return ofWhatAnAppSaw(failure, since).orElseGet(() -> AppCauses.ofItsOwn("the app '" + app + "'"));
    }

    /**
     * No record links an app's failure to what it saw, so this is inferred from what happened on its host just before.
     */
    private Optional<Cause> ofWhatAnAppSaw(Event failure, long since) {
        return apps.seenBefore(failure, since)
                .filter(seen -> !inProgress.contains(seen))
                .findFirst()
                .map(this::follow)
                .or(() -> apps.ofFault(failure))
                .map(Cause::inferred)
                .or(() -> receivers.ofRings(failure.node(), failure.time()))
                .or(() -> subnet.ofMissingLid(failure.node(), failure.time()).map(Cause::inferred));
    }

    /** Empty unless a program on the node's machine failed between the two times, which released all that it held. */
    Optional<Cause> ofFailedProgram(int node, long from, long until) {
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

    Optional<Cause> ofPeersEnd(End end, long until) {
        // A host starts its QP numbers over after a crash, so what it records later is about another queue pair.
        long last = end.peerQpn() == 0
                ? until
                : faults.first(end.peer(), end.heard(), until, HOST_POWER_LOSS)
                        .map(Event::time)
                        .orElse(until);
        return end.peer() < 0 ? Optional.empty() : ofFirstFailure(end.mirrored(), last);
    }

    Optional<Cause> ofFirstFailure(End end, long until) {
        return ofFirstFailure(end, until, any -> true);
    }

    /** Explains the first failure of a side, or a fault that ended its process, host or adapter before that. */
    Optional<Cause> ofFirstFailure(End end, long until, Predicate<FailureEvent> counts) {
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

    Optional<Cause> ofOwnFailure(End end, long until, Predicate<FailureEvent> counts) {
        return firstFailure(end, until, counts).map(this::follow);
    }

    private Optional<FailureEvent> firstFailure(End end, long until, Predicate<FailureEvent> counts) {
        return history.own(FailureEvent.class, end, until)
                .filter(event ->
                        TERMINAL_EVENTS.contains(event.getClass()) && !inProgress.contains(event) && counts.test(event))
                .min(Comparator.comparingLong(FailureEvent::time)
                        .thenComparingInt(event -> TERMINAL_EVENTS.indexOf(event.getClass())));
    }
}
