package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent.Stage;
import io.rdmasim.sim.event.RdmaCmEvent.TimedOut;
import io.rdmasim.sim.host.verbs.WorkQueues;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains an attempt that its app stopped waiting for although nothing was lost: by where the time went. */
final class TimeoutCauses {
    /** An id that waits this long, in the address queue or for its peer, waits behind other work. */
    private static final long LONG_WAIT = Time.MILLISECOND;

    private final History history;

    TimeoutCauses(History history) {
        this.history = history;
    }

    /** Returns the record of an attempt that ended at this time. An id that has sent nothing is known by when it was made. */
    Optional<TimedOut> of(End end, long time) {
        return history.of(TimedOut.class, end.node(), time, time).stream()
                .filter(attempt -> attempt.localId() == end.localId()
                        && attempt.side().since() == end.since()
                        && history.peerOf(attempt) == end.peer())
                .findFirst();
    }

    /** Explains an attempt that spent a third of its time or more in the address queue. The result is empty for any other. */
    Optional<Cause> ofAddressQueue(TimedOut attempt) {
        return Optional.of(attempt)
                .filter(unused -> attempt.spent().inAddressQueue()
                        >= Math.max(LONG_WAIT, attempt.spent().total() / 3))
                .map(unused -> addressQueueOf(history.name(attempt)).remedy(Remedy.MORE_TIME));
    }

    static Cause addressQueueOf(String host) {
        return Cause.root(
                "address-queue",
                "connects waited too long in the address queue of " + host,
                () -> host + " resolves addresses, and builds its drivers' queues, one at a time");
    }

    /** Explains a wait of which the peer's process spent at least half on other work. */
    Optional<Cause> ofSlowPeer(End end, long waited) {
        if (waited < LONG_WAIT) {
            return Optional.empty();
        }
        Optional<Cause> held = History.only(IbCmEvent.Rejected.class, history.peersView(end, Time.NEVER).stream())
                .filter(rejected -> rejected.state().owesRep()
                        && 2 * (rejected.time() - rejected.side().since()) >= waited)
                .findFirst()
                .map(rejected -> slowAccept(() -> "%s had held the request for %s without accepting it"
                        .formatted(
                                history.name(rejected),
                                Quantities.span(
                                        rejected.time() - rejected.side().since()))));
        return held.or(() -> history.own(RdmaCmEvent.Unheeded.class, end.mirrored(), Time.NEVER)
                .findFirst()
                .filter(unheeded -> 2 * (unheeded.time() - unheeded.busySince()) >= waited)
                .map(this::ofBusyProcess));
    }

    /** Explains a timeout at this instant, if it is that of an I/O on storage which takes longer than the host waits. */
    Optional<Cause> ofSlowStorage(End end, long time) {
        return history.of(DriverEvent.SlowStorage.class, end.node(), time, time).stream()
                .findFirst()
                .map(slow -> Cause.root(
                        "slow-storage",
                        "an NVMe-oF target takes longer than its host waits",
                        () -> "%s takes %s for each command, and an I/O times out after %s"
                                .formatted(
                                        history.name(end.peer()),
                                        Quantities.span(slow.ioTime()),
                                        Quantities.span(slow.timeout()))));
    }

    /** Explains an attempt of which nothing is known to have held it up. An address comes at once unless something did. */
    static Cause ofShortLimit(TimedOut attempt) {
        if (attempt.spent().forAddress() >= WorkQueues.STALL) {
            return Cause.UNKNOWN;
        }
        return Cause.root(
                        "timeout-too-short",
                        "an app gave a connect less time than it takes",
                        () -> "the record shows no loss, refusal or hold-up in that time")
                .remedy(Remedy.MORE_TIME);
    }

    /** Puts what the attempt waited for in front of the reason for that. */
    static Cause withStages(TimedOut attempt, Cause reason) {
        RdmaCmEvent.Spent spent = attempt.spent();
        return reason.ledTo(
                "timed-out",
                () -> "its time ran out after %s, while it waited for %s%s"
                        .formatted(
                                Quantities.span(spent.total()),
                                awaited(attempt.stage()),
                                notable(spent).equals(List.of(attempt.stage()))
                                        ? ""
                                        : "; it had waited " + describe(spent)));
    }

    static String describe(RdmaCmEvent.Spent spent) {
        return notable(spent).stream()
                .map(stage -> Quantities.span(spent.in(stage)) + " for " + awaited(stage))
                .collect(Collectors.joining(", "));
    }

    /** Leaves out the stages below a twentieth of the whole, which explain nothing. */
    private static List<Stage> notable(RdmaCmEvent.Spent spent) {
        return Stream.of(Stage.values())
                .filter(stage -> 20 * spent.in(stage) >= spent.total())
                .toList();
    }

    /** Tells whether an attempt spent most of its time in one stage. */
    static boolean mostly(TimedOut attempt, Stage stage) {
        return 2 * attempt.spent().in(stage) >= attempt.spent().total();
    }

    private Cause ofBusyProcess(RdmaCmEvent.Unheeded unheeded) {
        String host = history.name(unheeded);
        String busy = Quantities.span(unheeded.time() - unheeded.busySince());
        return unheeded.requests() > 1
                ? slowAccept(() -> "%s had worked on %s requests for %s without a break"
                                .formatted(host, unheeded.requests(), busy))
                        .ledTo("unheeded", () -> host + " had accepted it, but was then busy accepting others")
                : Cause.root(
                        Root.busyProcess(host),
                        () -> "the process on %s had worked for %s without a break, and had not seen the message"
                                .formatted(host, busy));
    }

    private static Cause slowAccept(Supplier<String> words) {
        return Cause.root(Root.SLOW_ACCEPT, words).remedy(Remedy.MORE_TIME);
    }

    private static String awaited(Stage stage) {
        return switch (stage) {
            case ADDRESS_QUEUE -> "its turn in the address queue";
            case ADDRESS -> "the peer's address";
            case OWNER -> "its own app or driver";
            case ROUTE -> "a route";
            case REPLY -> "the REP";
            case DATA -> "the peer's first message";
        };
    }
}
