package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.ADDRESS_CHANGE;
import static io.rdmasim.sim.event.FaultEffect.DEVICE_REMOVAL;
import static io.rdmasim.sim.event.FaultEffect.HOST_POWER_LOSS;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_EXIT;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_PAUSE;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.PacketEvent.Impaired;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.wire.PacketKind;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Explains why a connection or an attempt ended, or why its side heard nothing. */
final class ConnectionCauses {

    private final History history;
    private final NodeFaults faults;
    private final Outages outages;
    private final PacketCauses packets;
    private final SubnetCauses subnet;
    private final TimeoutCauses timeouts;
    private final CallCauses calls;
    private final ListenerCauses listeners;
    private final TransportCauses transport;
    private final CauseTracer tracer;

    ConnectionCauses(
            History history,
            NodeFaults faults,
            Outages outages,
            PacketCauses packets,
            SubnetCauses subnet,
            TimeoutCauses timeouts,
            CallCauses calls,
            ListenerCauses listeners,
            TransportCauses transport,
            CauseTracer tracer) {
        this.history = history;
        this.faults = faults;
        this.outages = outages;
        this.packets = packets;
        this.subnet = subnet;
        this.timeouts = timeouts;
        this.calls = calls;
        this.listeners = listeners;
        this.transport = transport;
        this.tracer = tracer;
    }

    /** Explains a failed attempt. One that ran out of time is explained by what it had waited for longest. */
    Optional<Cause> ofAttempt(Ending why, End end, long time) {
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

    Optional<Cause> ofConnection(Ending why, End end, long silentSince, long time) {
        if (why == Ending.PROCESS_EXIT
                && faults.during(end.node(), time, time, PROCESS_EXIT, HOST_POWER_LOSS)
                        .isEmpty()) {
            Optional<Cause> program =
                    tracer.ofFailedProgram(end.node(), time - CauseTracer.RELEASE, time + CauseTracer.RELEASE);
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
                .or(() -> why == Ending.TIMEOUT ? timeouts.ofSlowStorage(end, time) : Optional.empty())
                .or(() -> history.errorsBeforeSending(end, time)
                        .filter(error -> error.event() == cmEventOf(why))
                        .findFirst()
                        .map(tracer::follow))
                .or(() -> tracer.ofOwnFailure(end, time, ConnectionCauses::isNotClose))
                .or(() -> why == Ending.TIMEOUT || lostTeardown(end, time).isPresent()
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
        return PacketCauses.known(transport.ofDrops(end, history.qpPackets(end, end.since(), time)))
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
                .or(() -> subnet.ofMissingLid(end.node(), time))
                .map(Cause::inferred);
    }

    Optional<Cause> ofCmError(RdmaCmEvent.IdError error, End end) {
        long time = error.time();
        boolean timedOut = error.status() == -Errno.ETIMEDOUT.number();
        return switch (error.event()) {
            case MULTICAST_ERROR ->
                timedOut
                        ? packets.ofAdministration(
                                end.node(), history.joinPackets(end.node(), end.since(), time), end.since(), time)
                        : Optional.of(
                                subnet.ofLostMembership(end.node(), error.status() == -Errno.ENETRESET.number(), time));
            case ADDR_ERROR ->
                faults.during(end.node(), time, time, DEVICE_REMOVAL, FaultEffect.GID_CHANGE)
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
                                ? Optional.of(Cause.root(Root.CLOSED_BY_APP))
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
    Optional<Cause> ofReject(End end, long time) {
        return (end.remoteId() == 0
                        ? history.own(FailureEvent.class, end, time)
                        : history.peersView(end.mirrored(), time).stream())
                .filter(event ->
                        event.time() == time && event.node() == end.node() && !(event instanceof ConnectionEvent))
                .findFirst()
                .map(tracer::follow);
    }

    /**
     * Explains why a side closed its connection. The cause may lie in another connection, because an app may close
     * several when one fails.
     */
    Optional<Cause> ofClose(IbCmEvent.Close close, End end) {
        long time = close.time();
        return tracer.ofFirstFailure(end, time, ConnectionCauses::isNotClose)
                .or(() -> tracer.ofFailedProgram(
                        end.node(), Math.max(end.since(), time - CauseTracer.RELEASE), time + CauseTracer.RELEASE))
                .or(() -> history.own(ConnectionEvent.Ended.class, end, Time.NEVER)
                        .filter(event -> !tracer.isTracing(event))
                        .findFirst()
                        .filter(event -> event.time() - time < Time.SECOND
                                && (event.why() == Ending.TIMEOUT || event.why() == Ending.ADDR_CHANGE))
                        .map(tracer::follow))
                .or(() -> calls.at(end.node(), time))
                .or(() -> ofCircumstances(close, end).map(Cause::inferred))
                .or(() -> listeners.ofKeepAliveExpiry(close))
                .or(() -> Optional.of(Cause.root(Root.CLOSED_BY_APP)));
    }

    /** Looks for what may have made an app close a connection to which nothing had happened. */
    private Optional<Cause> ofCircumstances(IbCmEvent.Close close, End end) {
        long time = close.time();
        return siblings(ConnectionEvent.Lost.class, end, time)
                .findFirst()
                .map(tracer::follow)
                .or(() -> siblings(ConnectionEvent.Failed.class, end, time)
                        .findFirst()
                        .map(tracer::follow))
                .or(() -> siblings(VerbsEvent.CompletionError.class, end, time)
                        .findFirst()
                        .map(tracer::follow))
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
                .filter(event -> history.peerOf(event) == end.peer() && !tracer.isTracing(event));
    }

    /** Explains why a side got no answer between two times. */
    Optional<Cause> ofSilence(End end, long from, long until) {
        List<Impaired> hit = Stream.of(history.cmPackets(end, from, until), history.qpPackets(end, from, until))
                .flatMap(List::stream)
                // What a side sends as it gives up cannot be why it gave up.
                .filter(packet -> packet.time() < until || !isTeardown(packet))
                .sorted(Observation.TIMELINE)
                .toList();
        Optional<FailureEvent> refusal = history.peersView(end, until).stream()
                .filter(event -> (event instanceof IbCmEvent.Refused || event instanceof IbCmEvent.Stale)
                        && event.time() >= from)
                .findFirst();
        Optional<Cause> dropped = transport.ofDrops(end, hit);
        return PacketCauses.known(dropped)
                .or(() -> refusal.map(tracer::follow))
                .or(() -> tracer.ofPeersEnd(end, until))
                .or(() -> ofPause(end, from, until))
                .or(() ->
                        transport.ofRnr(end.mirrored(), end.since(), until).or(() -> transport.ofRnr(end, from, until)))
                .or(() -> from == end.since() ? ofUnresolved(end, from, until) : Optional.empty())
                .or(() -> packets.ofDelays(
                        Stream.concat(hit.stream(), history.saPackets(end.node(), from, until).stream())
                                .toList(),
                        until - from))
                .or(() -> packets.pauses().ofSide(end, from, until))
                .or(() -> timeouts.ofSlowPeer(end, until - from))
                // What the side waits for may have been lost just before the last packet that it did get.
                .or(() -> transport
                        .ofDrops(end, history.qpPackets(end, Math.max(end.since(), 2 * from - until), until))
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

    private static boolean isTeardown(Impaired packet) {
        return packet.headers().kind() == PacketKind.CM_DREQ || packet.headers().kind() == PacketKind.CM_REJ;
    }

    /** Returns a DREQ or a REJ by which the peer ended the connection, and that was dropped on its way. */
    private Optional<PacketEvent.Dropped> lostTeardown(End end, long until) {
        return History.only(PacketEvent.Dropped.class, history.cmPackets(end, end.since(), until).stream())
                .filter(drop -> isTeardown(drop) && history.senderOf(drop) == end.peer())
                .findFirst();
    }

    /**
     * Explains why the peer refused or closed this id. A full backlog is the last choice, because it only drops a
     * request, which is then sent again.
     */
    Optional<Cause> ofPeersRefusal(End end, long until) {
        return history.peersView(end, until).stream()
                .filter(event -> !(event instanceof IbCmEvent.Rejected) && !tracer.isTracing(event))
                .min(Comparator.comparing(event ->
                        event instanceof IbCmEvent.Refused refused && refused.why() == IbCmEvent.Refusal.BACKLOG_FULL))
                .map(tracer::follow);
    }

    private static boolean isNotClose(FailureEvent event) {
        return !(event instanceof IbCmEvent.Close || event instanceof VerbsEvent.QpEnded);
    }
}
