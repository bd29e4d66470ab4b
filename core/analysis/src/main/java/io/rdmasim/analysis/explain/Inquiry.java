package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Address;
import io.rdmasim.sim.observe.Observation;
import io.rdmasim.sim.observe.Observation.Occurrence;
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

/** Follows an event back from side to side, to the first thing that went wrong. */
final class Inquiry {
    /** What can be the start of a side's end. */
    private static final List<String> MISHAPS = List.of(
            "wc.error",
            "rc.refused",
            "cm.timeout",
            "cm.stale",
            "cm.rejected",
            "rdma_cm.error",
            "connection.lost",
            "connection.failed",
            "cm.close");

    private static final long TIMED_OUT = -110;

    private final History history;
    private final Blows blows;
    private final Outages outages;
    private final PacketCauses packets;
    private final ReceiverCauses receivers;
    private final ListenerCauses listeners;
    private final EventWords words;
    private final Map<Occurrence, Cause> answered = new HashMap<>();

    /** The events whose causes are being looked for, none of which can be its own. */
    private final Set<Occurrence> open = new HashSet<>();

    Inquiry(History history, Topology topology, List<Occurrence> events) {
        this.history = history;
        blows = new Blows(history, events);
        outages = new Outages(history, topology, events);
        packets = new PacketCauses(history, topology, blows, outages, events);
        receivers = new ReceiverCauses(history, blows);
        listeners = new ListenerCauses(history, blows);
        words = new EventWords(history);
    }

    /** A chain whose first link is the event. */
    Cause follow(Occurrence event) {
        Cause cause = answered.get(event);
        if (cause == null) {
            open.add(event);
            cause = switch (event.type().name()) {
                case "cm.refused" -> listeners.ofRefusal(event);
                case "cm.stale" -> listeners.ofStale(event);
                case "rc.refused" -> receivers.ofRefusal(event);
                default -> words.lead(why(event).orElse(Cause.UNKNOWN), event);
            };
            open.remove(event);
            answered.put(event, cause);
        }
        return cause;
    }

    private Optional<Cause> why(Occurrence event) {
        End end = history.endOf(event);
        long time = event.time();
        if (Address.isUnowned(event.get("peer")) && !event.is("wc.error")) {
            return Optional.of(PacketCauses.noSuchAddress("no host has " + Address.text(event.get("peer"))));
        }
        return switch (event.type().name()) {
            case "wc.error" -> ofCompletion(event, end);
            case "rc.stall", "rc.retries_spent" -> ofStuckQp(event, end);
            case "cm.timeout" -> ofSilence(end, end.heard(), time);
            case "cm.rej" -> ofReject(event);
            case "cm.close" -> ofClose(event, end);
            case "cm.rejected" -> peersWord(end, time).or(() -> ending(end.mirrored(), time));
            case "rdma_cm.error" -> ofCmError(event, end);
            case "connection.lost", "connection.failed" -> ofConnection(event, end);
            case "cq.overrun" ->
                Optional.of(blows.during(end.node(), time, time, "pause")
                        .map(blows::causeOf)
                        .orElseGet(() -> ReceiverCauses.stated("cq-overrun", "a completion queue overran")));
            default -> receivers.ofRing(end.node(), time);
        };
    }

    private Optional<Cause> ofConnection(Occurrence event, End end) {
        long time = event.time();
        String why = event.label("why");
        Optional<Occurrence> blow = switch (why) {
            case "PROCESS_EXIT" -> blows.last(end.node(), time, "restart", "crash");
            case "DEVICE_REMOVAL" -> blows.last(end.node(), time, "device-remove");
            case "ADDR_CHANGE" -> blows.last(end.node(), time, "addr-change");
            case "CALL_FAILED" -> blows.during(end.node(), end.since(), time, "device-remove");
            default -> Optional.empty();
        };
        boolean told = why.equals("REJECTED") || why.equals("DISCONNECTED");
        return blow.map(blows::causeOf)
                .or(() -> told ? peersWord(end, time) : Optional.empty())
                .or(() -> history.early(end, time)
                        .filter(error -> error.label("event").equals(why))
                        .findFirst()
                        .map(this::follow))
                .or(() -> ownMishap(end, time, mishap -> !mishap.is("cm.close")))
                .or(() -> peersWord(end, time))
                .or(() -> why.equals("CALL_FAILED") ? ofRefusedCall(end, time) : Optional.empty())
                .or(() -> ofSilence(end, event.is("connection.lost") ? end.heard() : end.since(), time));
    }

    /** A port without a subnet manager takes no path query. */
    private Optional<Cause> ofRefusedCall(End end, long time) {
        return outages.ofHost(end.node(), time, time)
                .or(() ->
                        history.last("port.lid", end.node(), time, any -> true).isEmpty()
                                        && history.first("port.lid", end.node(), time, any -> true)
                                                .isPresent()
                                ? Optional.of(PacketCauses.subnetNotUp())
                                : Optional.empty());
    }

    private Optional<Cause> ofCompletion(Occurrence error, End end) {
        long time = error.time();
        Optional<Occurrence> below = history.own(end, time)
                .filter(event -> event.time() == time && (event.is("rc.retries_spent") || event.is("rc.refused")))
                .findFirst();
        String status = error.label("status");
        if (below.isPresent() || status.startsWith("REM_")) {
            return below.or(() -> history.own(end.mirrored(), time)
                            .filter(event -> event.is("rc.refused"))
                            .findFirst())
                    .map(this::follow);
        }
        return status.endsWith("RETRY_EXC_ERR")
                ? Optional.empty()
                : receivers
                        .ofRing(end.node(), time)
                        .or(() -> Optional.of(
                                status.equals("BAD_RESP_ERR")
                                        ? ReceiverCauses.stated(
                                                "bad-response",
                                                "a response did not fit its request, as when the MTUs differ")
                                        : ReceiverCauses.stated(
                                                "bad-work-request",
                                                "a work request has a wrong key, length or address")));
    }

    private Optional<Cause> ofStuckQp(Occurrence stuck, End end) {
        long time = stuck.time();
        if (stuck.get("rnr") != 0) {
            return ofRnr(end.mirrored(), end.since(), time);
        }
        long from = time - stuck.get("waited");
        List<Occurrence> hit = history.qpPackets(end, from, time);
        // A NAK can end it at once, for a packet that was hit before the last acknowledgement came.
        Supplier<List<Occurrence>> samePsn = () -> history.qpPackets(end, end.since(), time).stream()
                .filter(packet -> packet.get("psn") == stuck.get("psn"))
                .toList();
        return ofDrops(end, hit)
                .or(() -> ofPeersEnd(end, time))
                .or(() -> packets.ofDelays(hit, time - from))
                .or(() -> ofDrops(end, samePsn.get()))
                .or(() -> packets.ofAddress(end.node(), end.peer(), from, time))
                .or(() -> samePsn.get().stream()
                        .filter(packet -> packet.is("packet.delay"))
                        .findFirst()
                        .filter(unused -> stuck.is("rc.retries_spent"))
                        .map(packets::ofDelay));
    }

    private Optional<Cause> ofRnr(End responder, long from, long until) {
        return history.own(responder, until)
                .filter(event -> event.is("rc.not_ready") && event.time() >= from)
                .reduce((earlier, later) -> later)
                .map(receivers::ofEmptyQueue);
    }

    private Optional<Cause> ofCmError(Occurrence error, End end) {
        long time = error.time();
        boolean timedOut = error.get("status") == TIMED_OUT;
        return switch (error.label("event")) {
            case "ADDR_ERROR" ->
                blows.during(end.node(), time, time, "device-remove")
                        .map(blows::causeOf)
                        .or(() -> ofUnresolved(end, end.since(), time));
            case "ROUTE_ERROR" ->
                timedOut
                        ? packets.ofQueries(end.node(), end.since(), time)
                        : Optional.of(packets.ofAbsence(end.peer(), end.node(), time)
                                .or(() -> packets.ofAbsence(end.node(), end.node(), time))
                                .orElse(Cause.UNKNOWN)
                                .led(
                                        "no-path",
                                        () -> "the subnet administrator knew no path to " + history.name(end.peer())));
            default ->
                (timedOut ? Optional.<Cause>empty() : peersWord(end, time)).or(() -> ofSilence(end, end.since(), time));
        };
    }

    /** The step that decided on a REJ was recorded at the same instant. */
    private Optional<Cause> ofReject(Occurrence reject) {
        End end = history.endOf(reject);
        return (end.remoteId() == 0
                        ? history.own(end, reject.time())
                        : history.peersView(end.mirrored(), reject.time()).stream())
                .filter(event -> event.time() == reject.time()
                        && event.node() == reject.node()
                        && !event.type().name().startsWith("connection."))
                .findFirst()
                .map(this::follow);
    }

    /** An app may close several connections for what befell one of them. */
    private Optional<Cause> ofClose(Occurrence close, End end) {
        long time = close.time();
        Function<String, Stream<Occurrence>> siblings =
                type -> history.of(type, end.node(), time - Time.MILLISECOND, time).stream()
                        .filter(event -> history.nodeIn(event, "peer") == end.peer() && !open.contains(event));
        return ending(end, time, mishap -> !mishap.is("cm.close"))
                .or(() -> history.own(end, Time.NEVER)
                        .filter(event -> event.type().name().startsWith("connection.") && !open.contains(event))
                        .findFirst()
                        .filter(event -> event.time() - time < Time.SECOND
                                && event.label("why").equals("TIMEOUT"))
                        .map(this::follow))
                .or(() -> Stream.of("connection.lost", "connection.failed", "wc.error")
                        .flatMap(siblings)
                        .findFirst()
                        .map(this::follow))
                .or(() -> blows.first(end.node(), end.since(), time, "addr-change")
                        .map(blows::causeOf))
                .or(() -> Stream.concat(
                                Stream.of(close), siblings.apply("cm.close").limit(4))
                        .map(history::endOf)
                        .flatMap(each ->
                                PacketCauses.known(
                                        ofSilence(each, Math.max(each.heard(), time - 10 * Time.SECOND), time))
                                        .stream())
                        .findFirst())
                .or(() -> listeners.ofKeepAliveExpiry(close))
                .or(() -> Optional.of(
                        ReceiverCauses.stated("closed-by-app", "an app chose to close or refuse the connection")));
    }

    /** Why a side got no answer between two times. */
    private Optional<Cause> ofSilence(End end, long from, long until) {
        List<Occurrence> hit = Stream.of(history.cmPackets(end, from, until), history.qpPackets(end, from, until))
                .flatMap(List::stream)
                .sorted(Observation.TIMELINE)
                .toList();
        List<Occurrence> unheard = history.peersView(end, until).stream()
                .filter(event -> (event.is("cm.refused") || event.is("cm.stale")) && event.time() >= from)
                .toList();
        Optional<Cause> dropped = ofDrops(end, hit);
        return PacketCauses.known(dropped)
                .or(() -> unheard.stream().findFirst().map(this::follow))
                .or(() -> ofPeersEnd(end, until))
                .or(() -> blows.during(end.peer(), from, until, "pause")
                        .or(() -> blows.during(end.node(), from, until, "pause"))
                        .map(blows::causeOf))
                .or(() -> ofRnr(end.mirrored(), end.since(), until).or(() -> ofRnr(end, from, until)))
                .or(() -> from == end.since() ? ofUnresolved(end, from, until) : Optional.empty())
                .or(() -> packets.ofDelays(
                        Stream.concat(hit.stream(), history.saPackets(end.node(), from, until).stream())
                                .toList(),
                        until - from))
                .or(() -> ofSlowAccept(end))
                // What it waits for may have been lost just before the last packet that it did get.
                .or(() -> ofDrops(end, history.qpPackets(end, Math.max(end.since(), 2 * from - until), until)))
                .or(() -> dropped);
    }

    /** Why an id's address or its path was not to be had. Over IPoIB the first takes a path too. */
    private Optional<Cause> ofUnresolved(End end, long from, long until) {
        return PacketCauses.known(packets.ofQueries(end.node(), from, until))
                .or(() -> packets.ofAddress(end.node(), end.peer(), from, until));
    }

    private Optional<Cause> ofSlowAccept(End end) {
        return history.peersView(end, Time.NEVER).stream()
                .filter(event -> event.is("cm.rejected") && event.label("state").matches("REQ_RCVD|MRA_REQ_SENT"))
                .findFirst()
                .map(event -> Cause.root(
                                "slow-accept",
                                "a server was slow to accept",
                                () -> "%s had held the request for %s without accepting it"
                                        .formatted(history.name(event), Words.span(event.time() - event.get("since"))))
                        .remedy("give connects more time, or stagger them"));
    }

    /** Only a queue pair that is connected by hand chooses its P_Key index. */
    private Optional<Cause> ofDrops(End end, List<Occurrence> hit) {
        return packets.ofDrops(
                        hit,
                        drop -> drop.node() == end.node()
                                        && history.nodeIn(drop, "to") == end.node()
                                        && drop.get("to_id") == end.qpn()
                                ? Optional.empty()
                                : ofPeersEnd(end, drop.time()).or(() -> ownMishap(end, drop.time(), any -> true)))
                .map(cause -> PacketCauses.isWrongPkey(cause) && isConnectedByHand(end)
                        ? cause.remedy("use the index of a partition of which one side is a full member")
                        : cause);
    }

    private boolean isConnectedByHand(End end) {
        return end.localId() == 0 && history.own(end, Time.NEVER).allMatch(event -> event.get("local_id") == 0);
    }

    private Optional<Cause> ofPeersEnd(End end, long until) {
        return end.peer() < 0 ? Optional.empty() : ending(end.mirrored(), until);
    }

    /** The peer's refusing or closing this id. */
    private Optional<Cause> peersWord(End end, long until) {
        return history.peersView(end, until).stream()
                .filter(event -> !event.is("cm.rejected") && !open.contains(event))
                .min(Comparator.comparing(event -> event.label("why").equals("BACKLOG_FULL")))
                .map(this::follow);
    }

    private Optional<Cause> ending(End end, long until) {
        return ending(end, until, any -> true);
    }

    /** The first thing that befell a side, or its whole host. */
    private Optional<Cause> ending(End end, long until, Predicate<Occurrence> counts) {
        Optional<Occurrence> mishap = firstMishap(end, until, counts);
        long since = mishap.map(event -> event.get("since")).orElse(end.since());
        return blows.first(
                        end.node(),
                        since,
                        mishap.map(Occurrence::time).orElse(until),
                        "restart",
                        "crash",
                        "device-remove")
                .map(blows::causeOf)
                .or(() -> mishap.map(this::follow));
    }

    private Optional<Cause> ownMishap(End end, long until, Predicate<Occurrence> counts) {
        return firstMishap(end, until, counts).map(this::follow);
    }

    private Optional<Occurrence> firstMishap(End end, long until, Predicate<Occurrence> counts) {
        return history.own(end, until)
                .filter(event -> MISHAPS.contains(event.type().name()) && !open.contains(event) && counts.test(event))
                .min(Comparator.comparingLong(Occurrence::time)
                        .thenComparingInt(event -> MISHAPS.indexOf(event.type().name())));
    }
}
