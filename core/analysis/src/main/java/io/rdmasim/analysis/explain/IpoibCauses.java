package io.rdmasim.analysis.explain;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.DriverEvent.BroadcastMembership;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.PacketEvent.Dropped;
import io.rdmasim.sim.wire.DropReason;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Explains why ARP over IPoIB got no answer although none of its packets was dropped. */
final class IpoibCauses {
    /** A request that was sent this long before a wait began still counts for it, because ARP asks once a second. */
    private static final long ARP_INTERVAL = Time.SECOND;

    /** A wait this long is for more than a request and its answer. */
    private static final long LONG_WAIT = 20 * Time.MILLISECOND;

    /** The time that a host was outside the broadcast group. */
    private record Absence(int host, long left, long back) {}

    private final History history;
    private final NodeFaults faults;
    private final Outages outages;
    private final SubnetCauses subnet;
    private final PacketCauses packets;

    IpoibCauses(History history, NodeFaults faults, Outages outages, SubnetCauses subnet, PacketCauses packets) {
        this.faults = faults;
        this.history = history;
        this.outages = outages;
        this.subnet = subnet;
        this.packets = packets;
    }

    /** The result is empty if the asker does not use IPoIB. */
    Optional<Cause> ofSilence(int asker, int owner, long from, long until) {
        if (owner < 0 || !hasDriver(history, asker)) {
            return Optional.empty();
        }
        if (!hasDriver(history, owner)) {
            return Optional.of(Cause.root(
                            "no-ipoib",
                            history.name(owner) + " has no IPoIB interface",
                            () -> "%s resolves addresses by ARP, and %s had not loaded IPoIB to answer"
                                    .formatted(history.name(asker), history.name(owner)))
                    .remedy(Remedy.LOAD_IPOIB, history.name(owner)));
        }
        long asked = until - from < LONG_WAIT ? from : Math.max(0, from - ARP_INTERVAL);
        // An asker asks again as soon as it has joined, so a short absence of its own costs it little.
        Optional<Absence> own = absence(asker, from, until);
        long firstRequest = own.filter(absent -> absent.left <= from)
                .map(Absence::back)
                .filter(back -> back < until)
                .orElse(from);
        return own.filter(absent -> Math.min(absent.back, until) - Math.max(absent.left, from) >= (until - from) / 2)
                .or(() -> absence(owner, firstRequest, until).filter(absent -> absent.left <= firstRequest))
                .map(absent -> explain(absent, until))
                // The owner needs a path to the asker for its answer.
                .or(() -> PacketCauses.known(packets.ofQueries(owner, from, until))
                        .map(Cause::inferred))
                .or(() -> subnet.ofNoPath(owner, asker, from, until))
                .or(() -> ofFreshJoin(asker, owner, asked, until))
                .or(() -> PacketCauses.known(packets.ofQueries(owner, asked, until))
                        .map(Cause::inferred))
                .or(() -> PacketCauses.known(packets.ofDrops(
                                history.addressPackets(asker, owner, asked, until), drop -> Optional.empty()))
                        .map(Cause::inferred))
                .or(() -> until - from < LONG_WAIT ? Optional.empty() : subnet.ofForgottenMembers(asker, owner, until));
    }

    static boolean hasDriver(History history, int host) {
        return !history.of(BroadcastMembership.class, host, 0, Time.NEVER).isEmpty();
    }

    /** Returns a host's first absence from the broadcast group that overlaps the interval. */
    private Optional<Absence> absence(int host, long from, long until) {
        Set<Integer> joined = new HashSet<>();
        long left = 0;
        long back = Time.NEVER;
        for (BroadcastMembership change : history.of(BroadcastMembership.class, host, 0, Time.NEVER)) {
            if (change.joined() && joined.add(change.port()) && joined.size() == 1) {
                back = change.time();
                if (back > from) {
                    break;
                }
            } else if (!change.joined() && joined.remove(change.port()) && joined.isEmpty()) {
                left = change.time();
                back = Time.NEVER;
            }
        }
        return left > until || back <= from ? Optional.empty() : Optional.of(new Absence(host, left, back));
    }

    /** The administrator answers a join before it writes the switches' tables, so a request just after one can go nowhere. */
    private Optional<Cause> ofFreshJoin(int asker, int owner, long from, long until) {
        Optional<Dropped> unrouted = History.only(Dropped.class, history.datagramsOf(asker, from, until).stream())
                .filter(drop -> drop.reason() == DropReason.NO_ROUTE && history.receiverOf(drop) < 0)
                .findFirst();
        return Stream.of(asker, owner)
                .flatMap(host -> absence(host, from, until).stream())
                .max(Comparator.comparingLong(Absence::back))
                .map(absent -> {
                    Cause late = reasonFor(absent, until)
                            .ledTo(
                                    "just-joined",
                                    () ->
                                            "%s had joined IPoIB's broadcast group only at %s, and the switches' tables are written after a join is answered"
                                                    .formatted(history.name(absent.host), Quantities.at(absent.back)));
                    return unrouted.map(drop -> late.ledTo(
                                    PacketCauses.DROPPED,
                                    () ->
                                            "its ARP request was dropped at %s port %s (no_route), and ARP asks again only after a second"
                                                    .formatted(history.name(drop), drop.port())))
                            .orElseGet(late::inferred);
                });
    }

    private Cause explain(Absence absent, long until) {
        return reasonFor(absent, until)
                .ledTo(
                        "not-joined",
                        () -> "%s was outside IPoIB's broadcast group from %s%s, and so took no part in ARP"
                                .formatted(
                                        history.name(absent.host),
                                        Quantities.at(absent.left),
                                        absent.back == Time.NEVER ? " on" : " to " + Quantities.at(absent.back)));
    }

    private Cause reasonFor(Absence absent, long latest) {
        int host = absent.host;
        long left = absent.left;
        long until = Math.min(latest, absent.back);
        return PacketCauses.known(packets.ofAdministration(host, history.joinPackets(host, left, until), left, until))
                .or(() -> outages.ofHost(host, left, until))
                .or(() -> faults.during(host, left, until, FaultEffect.DEVICE_REMOVAL)
                        .map(faults::causeOf))
                .or(() -> subnet.isUnconfigured(host, left)
                        ? Optional.of(subnet.ofUnconfigured(host, until - 1))
                        : Optional.empty())
                .or(() -> ofRefusedJoin(host, left, until))
                .or(() -> left == 0 ? Optional.empty() : subnet.ofReregistration(host, left))
                .orElseGet(() -> Cause.root(
                        "ipoib-not-up", "IPoIB was not up yet", () -> "the interface had only just started"));
    }

    private Optional<Cause> ofRefusedJoin(int host, long from, long until) {
        return history.of(BroadcastMembership.class, host, from, until).stream()
                .filter(change -> change.status() == -Errno.EINVAL.number())
                .findFirst()
                .map(refused -> subnet.ofLostMembership(host, false, refused.time()));
    }
}
