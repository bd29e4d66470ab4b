package io.rdmasim.analysis.explain;

import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.Optional;
import java.util.function.Predicate;

/** Why the listening side refused a request or dropped a connection. */
final class ListenerCauses {
    private final History history;
    private final Blows blows;

    ListenerCauses(History history, Blows blows) {
        this.history = history;
        this.blows = blows;
    }

    /** For a {@code cm.refused}. */
    Cause ofRefusal(Occurrence refusal) {
        return refusal.label("why").equals("NO_LISTENER") ? noListener(refusal) : fullBacklog(refusal);
    }

    /** For a {@code cm.stale}. The old connection is the event's side. */
    Cause ofStale(Occurrence stale) {
        End old = history.endOf(stale);
        String peer = history.name(old.peer());
        return blows.first(old.peer(), old.since(), stale.time(), "crash")
                .map(crash -> blows.causeOf(crash)
                        .led("qpn-reused", () -> peer + " had started its QP numbers over, and had told nobody"))
                .orElseGet(() -> Cause.root(
                        "qpn-reused",
                        "a QP number was used again before the peer had let go of it",
                        () -> peer + " had used the number again before that connection was taken down"))
                .led(
                        "stale-connection",
                        () -> "%s still held a connection to QP %s of %s, in %s, and answered REJ 10"
                                .formatted(history.name(stale), Words.hex(old.peerQpn()), peer, stale.label("state")))
                .remedy("retry after the reject, which takes the old connection down");
    }

    /** For a {@code cm.close}: empty unless an NVMe-oF target was dropping a controller for want of keep-alives. */
    Optional<Cause> ofKeepAliveExpiry(Occurrence close) {
        return history.of("nvme.keep_alive_expired", close.node(), close.time(), close.time()).stream()
                .findFirst()
                .map(
                        expiry -> Cause.root(
                                        "keep-alive-expired",
                                        "an NVMe-oF target got no keep-alive in time",
                                        () -> "%s had had no keep-alive from that controller for %s"
                                                .formatted(history.name(expiry), Words.span(expiry.get("silent"))))
                                .remedy(
                                        "raise keep_alive_tmo, or connect fewer queues at once: a host sends no keep-alive until a controller's I/O queues are up"));
    }

    private Cause noListener(Occurrence refusal) {
        int host = refusal.node();
        long time = refusal.time();
        Predicate<Occurrence> service = event -> event.get("service") == refusal.get("service");
        Optional<Occurrence> next = history.first("cm.listen", host, time, service);
        Optional<Occurrence> last = history.last("cm.listen", host, time, service);
        long upSince = last.map(Occurrence::time).orElse(0L);
        Cause cause = blows.during(host, time, time, "restart", "crash", "pause")
                .or(() -> last.flatMap(unused -> blows.first(host, upSince, time, "restart", "crash")))
                .map(blows::causeOf)
                .orElseGet(() -> last.isPresent()
                        ? ReceiverCauses.stated("listener-closed", "a server had stopped listening")
                        : next.isPresent()
                                ? ReceiverCauses.stated("listener-late", "a server had not started listening yet")
                                : ReceiverCauses.stated("no-listener", "nothing ever listened on that port"));
        return cause.led(
                "no-listener",
                () -> "nobody listened on port %s of %s at %s%s"
                        .formatted(
                                refusal.get("service") & 0xffff,
                                history.name(host),
                                Words.at(time),
                                next.map(listen -> ", nor until " + Words.at(listen.time()))
                                        .orElse("")));
    }

    private Cause fullBacklog(Occurrence refusal) {
        String host = history.name(refusal);
        return blows.during(refusal.node(), refusal.time(), refusal.time(), "pause")
                .map(blows::causeOf)
                .orElseGet(() -> Cause.root(
                        "backlog-full",
                        "the listen backlog of " + host + " was full",
                        () -> "requests came faster than its process read them"))
                .led(
                        "backlog-full",
                        () -> "%s dropped the request at %s, as its backlog was full"
                                .formatted(host, Words.at(refusal.time())))
                .remedy("give the listener a larger backlog, or connect again");
    }
}
