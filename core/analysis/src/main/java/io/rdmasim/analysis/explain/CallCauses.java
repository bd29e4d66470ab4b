package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.DEVICE_REMOVAL;
import static io.rdmasim.sim.event.FaultEffect.HOST_POWER_LOSS;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_EXIT;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Topology;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Explains the calls that apps reported as failed, and the failures of the tools' TCP connections. */
final class CallCauses {
    private final History history;
    private final Topology topology;
    private final NodeFaults faults;
    private final AdapterCauses adapters;
    private final SubnetCauses subnet;
    private final PacketCauses packets;
    private final CauseTracer tracer;

    CallCauses(
            History history,
            Topology topology,
            NodeFaults faults,
            SubnetCauses subnet,
            PacketCauses packets,
            CauseTracer tracer) {
        this.history = history;
        this.topology = topology;
        this.faults = faults;
        adapters = new AdapterCauses(history, faults);
        this.subnet = subnet;
        this.packets = packets;
        this.tracer = tracer;
    }

    /** Explains the call or the TCP connection that failed on a node at this instant, if one did. */
    Optional<Cause> at(int node, long time) {
        return Stream.<FailureEvent>concat(
                        history.of(AppEvent.CallFailed.class, node, time, time).stream(),
                        history.of(AppEvent.TcpFailed.class, node, time, time).stream())
                .findFirst()
                .map(tracer::follow)
                // A library or a driver reports no call, and lets go of its id only after it has cleaned up.
                .or(() -> ofRefusal(node, time, time))
                .or(() -> ofRefusal(node, time - CauseTracer.RELEASE, time).map(Cause::inferred));
    }

    Cause of(VerbsEvent.CallRefused call) {
        return adapters.of(call);
    }

    boolean foundNoRoom(int node, long time) {
        return history.of(AppEvent.CallFailed.class, node, time, time).stream()
                .anyMatch(call -> call.errno() == Errno.ENOMEM);
    }

    Cause of(AppEvent.CallFailed call) {
        int node = call.node();
        long time = call.time();
        Optional<Cause> outside = switch (call.errno()) {
            case EAGAIN -> Optional.of(subnet.ofInactivePort(node, time));
            case ETIMEDOUT ->
                history.last(VerbsEvent.NeighbourTimeout.class, node, time, any -> true)
                        .map(tracer::follow);
            case ENODEV, EIO -> faults.last(node, time, DEVICE_REMOVAL).map(faults::causeOf);
            case ENODATA -> adapters.ofEmptyIndex(node, time);
            case EADDRINUSE -> ofTakenPort(node, time);
            default ->
                ofWithdrawnRequest(node, time)
                        .or(() -> faults.during(node, time, time, DEVICE_REMOVAL)
                                .map(faults::causeOf)
                                .map(Cause::inferred));
        };
        return topology.siblings(node).stream()
                .flatMap(adapter -> ofRefusal(adapter.id(), time, time).stream())
                .findFirst()
                .or(() -> outside)
                .orElseGet(() -> Cause.root(
                        "call-refused",
                        "an app made a call that cannot succeed",
                        () -> "that is what the app asked for"));
    }

    Optional<Cause> of(AppEvent.TcpFailed failed, End end) {
        long time = failed.time();
        int peer = end.peer();
        return faults.during(peer, end.since(), time, PROCESS_EXIT, HOST_POWER_LOSS)
                .map(faults::causeOf)
                .or(() -> failed.ipoib() ? ofIpoib(end, failed.connected(), time) : Optional.empty())
                .or(() -> failed.connected() ? ofClosedChannel(end, time) : Optional.of(ofNoListener(failed, end)));
    }

    /** Explains why an app heard nothing on the last TCP connection that it began. The result is empty if it began none. */
    Optional<Cause> ofSilentTcp(int node, int app, long time) {
        return history.last(AppEvent.TcpDial.class, node, time, dial -> dial.app() == app)
                .flatMap(dial -> {
                    End end = new End(node, history.peerOf(dial), 0, 0, 0, 0, dial.time(), dial.time());
                    return faults.during(
                                    end.peer(),
                                    dial.time(),
                                    time,
                                    PROCESS_EXIT,
                                    HOST_POWER_LOSS,
                                    FaultEffect.PROCESS_PAUSE)
                            .map(fault -> faults.causeOf(fault).inferred())
                            .or(() -> dial.ipoib() ? ofIpoib(end, false, time) : Optional.empty())
                            .map(cause -> cause.ledTo(
                                    "tcp-silent",
                                    () -> "its TCP connection to port %s of %s got no further"
                                            .formatted(dial.port(), history.name(end.peer()))));
                });
    }

    /** Explains the last call between two times for which a node lacked something. */
    private Optional<Cause> ofRefusal(int node, long from, long until) {
        return history.last(VerbsEvent.CallRefused.class, node, until, any -> true)
                .filter(call -> call.time() >= from)
                .map(tracer::follow);
    }

    /** Explains a call that asked for the attributes of an id which a REJ had taken back to IDLE. */
    private Optional<Cause> ofWithdrawnRequest(int node, long time) {
        return history.of(EvidenceEvent.AttributesRefused.class, node, time, time).stream()
                .findFirst()
                .flatMap(refused -> history.last(
                        IbCmEvent.Rejected.class, node, time, rejected -> rejected.remoteId() == refused.remoteId()))
                .map(tracer::follow);
    }

    /** A process that has exited holds its ports until the kernel has released its ids. */
    private Optional<Cause> ofTakenPort(int node, long time) {
        return faults.last(node, time, PROCESS_EXIT)
                .filter(exit -> history.of(IbCmEvent.Unlisten.class, node, exit.time(), Time.NEVER).stream()
                        .anyMatch(release -> release.time() >= time))
                .map(exit -> faults.causeOf(exit).inferred())
                .or(() -> Optional.of(Cause.root(
                        "port-in-use",
                        "two apps listen on one port",
                        () -> "another listener on " + history.name(node) + " had the port")));
    }

    private Optional<Cause> ofIpoib(End end, boolean connected, long time) {
        return packets.ofAddress(end.node(), end.peer(), end.since(), time)
                .or(() -> PacketCauses.known(packets.ofQueries(end.node(), end.since(), time)))
                .or(() -> subnet.ofNoPath(end.node(), end.peer(), end.since(), time))
                .or(() -> tracer.ofLastFailureBetween(end, time))
                .or(() ->
                        connected ? Optional.empty() : packets.ofResolution(end.node(), end.peer(), end.since(), time))
                .map(Cause::inferred);
    }

    /** A server closes the channel when it cannot make or connect its queue pair. */
    private Optional<Cause> ofClosedChannel(End end, long time) {
        return history.of(AppEvent.CallFailed.class, end.peer(), end.since(), time).stream()
                .reduce((earlier, later) -> later)
                .map(tracer::follow)
                .or(() -> faults.during(end.peer(), end.since(), time, DEVICE_REMOVAL)
                        .map(faults::causeOf))
                .map(Cause::inferred);
    }

    private Cause ofNoListener(AppEvent.TcpFailed failed, End end) {
        String place = "TCP port %s of %s".formatted(failed.port(), history.name(end.peer()));
        Predicate<AppEvent.TcpListen> there = listen -> listen.port() == failed.port();
        if (history.last(AppEvent.TcpListen.class, end.peer(), end.since() - 1, there)
                .isPresent()) {
            return Cause.UNKNOWN;
        }
        Optional<FaultEvent.Begin> pause =
                faults.during(end.peer(), end.since(), failed.time(), FaultEffect.PROCESS_PAUSE);
        return history.first(AppEvent.TcpListen.class, end.peer(), end.since(), there)
                .map(later -> pause.isPresent()
                        ? faults.causeOf(pause.get()).inferred()
                        : Cause.root(
                                Root.LISTENER_LATE,
                                () -> "nobody listened on %s until %s".formatted(place, Quantities.at(later.time()))))
                // The record does not have the TCP listeners of real programs.
                .orElseGet(() -> Cause.root(Root.NO_LISTENER, () -> "nobody listened on " + place)
                        .inferred());
    }
}
