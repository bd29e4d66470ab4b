package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.HOST_POWER_LOSS;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_EXIT;
import static io.rdmasim.sim.event.FaultEffect.PROCESS_PAUSE;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.IbCmEvent;
import java.util.Optional;
import java.util.function.Predicate;

/** Explains why the listening side refused a request or dropped a connection. */
final class ListenerCauses {
    /** Explains the failure of a program on a node between two times, if there was one. */
    interface FailedPrograms {
        Optional<Cause> between(int node, long from, long until);
    }

    private final FailedPrograms programs;
    private final History history;
    private final NodeFaults faults;

    ListenerCauses(History history, NodeFaults faults, FailedPrograms programs) {
        this.programs = programs;
        this.history = history;
        this.faults = faults;
    }

    Cause ofRefusal(IbCmEvent.Refused refusal) {
        return switch (refusal.why()) {
            case NO_LISTENER -> noListener(refusal);
            case BACKLOG_FULL, SOCKET_BACKLOG_FULL -> fullBacklog(refusal);
        };
    }

    /** Explains why a request met a stale connection. The event's side is the stale connection. */
    Cause ofStale(IbCmEvent.Stale stale) {
        End old = history.endOf(stale);
        String peer = history.name(old.peer());
        return faults.first(old.peer(), old.since(), stale.time(), HOST_POWER_LOSS)
                .map(crash -> faults.causeOf(crash)
                        .ledTo("qpn-reused", () -> peer + " had started its QP numbers over, and had told nobody"))
                .orElseGet(() -> Cause.root(
                        "qpn-reused",
                        "a QP number was used again before the peer had let go of it",
                        () -> peer + " had used the number again before that connection was taken down"))
                .ledTo(
                        "stale-connection",
                        () -> "%s still held a connection to QP %s of %s, in %s, and answered REJ 10"
                                .formatted(history.name(stale), Words.hex(old.peerQpn()), peer, stale.state()))
                .remedy(Remedy.RETRY_STALE);
    }

    /**
     * Explains a close by which an NVMe-oF target dropped a controller whose keep-alives had stopped. The result is
     * empty for any other close.
     */
    Optional<Cause> ofKeepAliveExpiry(IbCmEvent.Close close) {
        return history.of(DriverEvent.KeepAliveExpired.class, close.node(), close.time(), close.time()).stream()
                .findFirst()
                .map(expiry -> Cause.root(
                                "keep-alive-expired",
                                "an NVMe-oF target got no keep-alive in time",
                                () -> "%s had had no keep-alive from that controller for %s"
                                        .formatted(history.name(expiry), Quantities.span(expiry.silent())))
                        .remedy(Remedy.KEEP_ALIVE));
    }

    private Cause noListener(IbCmEvent.Refused refusal) {
        int host = refusal.node();
        long time = refusal.time();
        Predicate<IbCmEvent.Listen> service = event -> event.service() == refusal.service();
        Optional<IbCmEvent.Listen> next = history.first(IbCmEvent.Listen.class, host, time, service);
        Optional<IbCmEvent.Listen> last = history.last(IbCmEvent.Listen.class, host, time, service);
        long upSince = last.map(Event::time).orElse(0L);
        Cause cause = faults.during(host, time, time, PROCESS_EXIT, HOST_POWER_LOSS, PROCESS_PAUSE)
                .or(() -> last.flatMap(unused -> faults.first(host, upSince, time, PROCESS_EXIT, HOST_POWER_LOSS)))
                .map(faults::causeOf)
                .or(() -> programs.between(host, upSince, time))
                .orElseGet(() -> last.isPresent()
                        ? Cause.root("listener-closed", "a server had stopped listening")
                        : next.isPresent() ? Cause.root(Root.LISTENER_LATE) : Cause.root(Root.NO_LISTENER));
        return cause.ledTo(
                "no-listener",
                () -> "nobody listened on port %s of %s at %s%s"
                        .formatted(
                                refusal.service() & 0xffff,
                                history.name(host),
                                Quantities.at(time),
                                next.map(listen -> ", nor until " + Quantities.at(listen.time()))
                                        .orElse("")));
    }

    private Cause fullBacklog(IbCmEvent.Refused refusal) {
        String host = history.name(refusal);
        return faults.during(refusal.node(), refusal.time(), refusal.time(), PROCESS_PAUSE)
                .map(faults::causeOf)
                .orElseGet(() -> Cause.root(
                                "backlog-full",
                                "the listen backlog of " + host + " was full",
                                () -> "requests came faster than its process read them")
                        .remedy(Remedy.BACKLOG))
                .ledTo(
                        "backlog-full",
                        () -> "%s %s the request at %s, as its backlog was full"
                                .formatted(
                                        host,
                                        refusal.why() == IbCmEvent.Refusal.BACKLOG_FULL ? "dropped" : "rejected",
                                        Quantities.at(refusal.time())));
    }
}
