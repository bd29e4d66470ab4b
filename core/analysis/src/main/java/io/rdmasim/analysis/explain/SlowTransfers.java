package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.event.FlowEvent.Transfer;
import io.rdmasim.sim.event.PacketEvent;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The transfers that took at least twice as long as they could have, and where their time went. */
final class SlowTransfers implements Rule {

    /** A transfer that has lost less than this is never called slow. */
    private static final long NOTICEABLE = Time.MILLISECOND;

    /** The part of its time that a transfer must have lost. It is below a half, so that a link of half the rate counts. */
    private static final double SLOW = 0.45;

    /** The same, for a transfer that only shared a link with others. Three senders to one port are ordinary traffic. */
    private static final double CROWDED = 0.7;

    /** One way in which a transfer lost time. */
    private record Loss(long time, String words, Supplier<Cause> cause) {}

    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        inquiry.history()
                .all(Transfer.class)
                .forEach(transfer -> explain(inquiry, transfer)
                        .ifPresent(cause -> failures.report(Symptom.SLOW_TRANSFER, "", whenItEnded(transfer), cause)));
    }

    /** Returns how to explain a transfer, or nothing if it was not slow. */
    static Optional<Supplier<Cause>> explain(Inquiry inquiry, Transfer transfer) {
        End end = inquiry.history().endOf(transfer);
        List<Loss> losses = Stream.concat(ofTransport(inquiry, transfer, end), ofFabric(inquiry, transfer, end))
                .filter(loss -> matters(loss, transfer))
                .sorted(Comparator.comparingLong(Loss::time).reversed())
                .toList();
        long lost = losses.stream().mapToLong(Loss::time).sum();
        if (lost < NOTICEABLE || lost < SLOW * transfer.busy()) {
            return Optional.empty();
        }
        return Optional.of(() -> losses.get(0)
                .cause
                .get()
                .ledTo(
                        "slow-transfer",
                        () -> "QP %s of %s took %s to move %s bytes %s %s, from %s; it lost %s"
                                .formatted(
                                        Words.hex(end.qpn()),
                                        inquiry.history().name(transfer),
                                        Quantities.span(transfer.busy()),
                                        Words.number(transfer.bytes()),
                                        isRead(transfer) ? "from" : "to",
                                        inquiry.history().name(end.peer()),
                                        Quantities.at(transfer.first()),
                                        losses.stream()
                                                .map(loss -> Quantities.span(loss.time) + " " + loss.words)
                                                .collect(Collectors.joining(", ")))));
    }

    /** A loss below a twentieth of the whole explains nothing. */
    private static boolean matters(Loss loss, Transfer transfer) {
        return loss.time >= transfer.busy() / 20;
    }

    private static Stream<Loss> ofTransport(Inquiry inquiry, Transfer transfer, End end) {
        FlowEvent.Losses losses = transfer.losses();
        long sending = Math.max(0, transfer.busy() - losses.inTimeouts() - losses.inRnrWaits());
        long resending = (long) ((double) sending * losses.resent() / Math.max(1, losses.packets() + losses.resent()));
        Supplier<Cause> ofRnr = () -> inquiry.tracer()
                .transport()
                .ofRnr(end.mirrored(), transfer.first(), transfer.last())
                .orElse(Cause.UNKNOWN);
        AckTimers timers = new AckTimers(inquiry.history());
        Supplier<Cause> ofResends = () -> ofResends(inquiry, transfer, end)
                .map(reason -> timers.inFrontOf(reason, end))
                .orElseGet(() -> losses.rnrWaits() > losses.timeouts()
                        ? ofRnr.get()
                        : losses.timeouts() > 0
                                ? timers.ofNeedlessResends(end).orElseGet(SlowTransfers::ofShortTimeout)
                                : Cause.UNKNOWN);
        return Stream.of(
                new Loss(losses.inTimeouts(), "in " + Words.counted(losses.timeouts(), "ACK timeout"), ofResends),
                new Loss(losses.inRnrWaits(), "in " + Words.counted(losses.rnrWaits(), "RNR wait"), ofRnr),
                new Loss(resending, "in sending " + Words.counted(losses.resent(), "packet") + " again", ofResends),
                new Loss(
                        Math.min(losses.roundTrips(), sending) - transfer.atLineRate(),
                        "waiting for READs at a depth of " + losses.readDepth(),
                        () -> ofReadDepth(losses.readDepth())));
    }

    private static Stream<Loss> ofFabric(Inquiry inquiry, Transfer transfer, End end) {
        if (end.peer() < 0) {
            return Stream.empty();
        }
        Bottlenecks bottlenecks = new Bottlenecks(
                inquiry.history(),
                inquiry.topology(),
                inquiry.faults(),
                inquiry.packets().pauses());
        int sender = isRead(transfer) ? end.peer() : end.node();
        int receiver = isRead(transfer) ? end.node() : end.peer();
        long sending = transfer.busy()
                - transfer.losses().inTimeouts()
                - transfer.losses().inRnrWaits();
        long from = transfer.first();
        long until = transfer.last();
        BiFunction<Optional<Bottlenecks.Hold>, String, Optional<Loss>> lost =
                (found, words) -> found.filter(hold -> !hold.fair() || hold.share() >= CROWDED)
                        .map(hold -> new Loss(
                                Math.min((long) (hold.share() * transfer.busy()), sending - transfer.atLineRate()),
                                words,
                                hold::cause))
                        .filter(loss -> matters(loss, transfer));
        Optional<Loss> stormed =
                lost.apply(inquiry.packets().pauses().ofStorm(sender, receiver, from, until), "to a pause storm");
        Optional<Loss> pressed = lost.apply(
                        bottlenecks.ofBackPressure(sender, receiver, from, until), "to flow control")
                // Back pressure that runs in a cycle began nowhere.
                .map(loss -> new Loss(
                        loss.time,
                        loss.words,
                        () -> inquiry.history()
                                .deadlocks()
                                .ofSide(end, from, until)
                                .orElseGet(loss.cause)));
        Optional<Loss> limited = lost.apply(
                bottlenecks.ofRateLimit(sender, isRead(transfer) ? end.peerQpn() : end.qpn(), receiver, from, until),
                "to congestion control");
        // A storm is back pressure too, so other back pressure is named only if it cost much more.
        Optional<Loss> held = Stream.of(
                        stormed.filter(storm -> pressed.stream().allMatch(all -> 2 * storm.time >= all.time))
                                .or(() -> pressed),
                        limited)
                .flatMap(Optional::stream)
                .max(Comparator.comparingLong(Loss::time));
        // A slow link costs time only while it carries data.
        Optional<Loss> slow = bottlenecks
                .ofOwnLink(sender, transfer.first(), transfer.last())
                .or(() -> bottlenecks
                        .ofOwnLink(receiver, transfer.first(), transfer.last())
                        .filter(unused -> isRead(transfer)))
                .filter(unused -> held.isEmpty())
                .map(hold -> {
                    boolean own = bottlenecks
                            .ofOwnLink(end.node(), transfer.first(), transfer.last())
                            .isPresent();
                    long carrying = own ? transfer.atLineRate() : (long) (transfer.atLineRate() / (1 - hold.share()));
                    return new Loss((long) (hold.share() * Math.min(sending, carrying)), "on a slow link", hold::cause);
                });
        List<PacketEvent.Impaired> hit = inquiry.history().qpPackets(end, transfer.first(), transfer.last());
        Optional<Loss> delayed = inquiry.packets()
                .ofDelays(hit, transfer.busy())
                .filter(unused -> held.isEmpty())
                .map(cause -> new Loss(sending - transfer.atLineRate(), "to late packets", () -> cause));
        return Stream.of(held, slow, delayed).flatMap(Optional::stream);
    }

    /** Explains why packets were sent again: they or their ACKs were dropped, held in a cycle, or late. */
    private static Optional<Cause> ofResends(Inquiry inquiry, Transfer transfer, End end) {
        List<PacketEvent.Impaired> hit = inquiry.history().qpPackets(end, transfer.first(), transfer.last());
        return inquiry.tracer()
                .transport()
                .ofDrops(end, hit)
                .or(() -> inquiry.packets().pauses().ofSide(end, transfer.first(), transfer.last()))
                .or(() -> History.only(PacketEvent.Delayed.class, hit.stream())
                        .max(Comparator.comparingLong(PacketEvent.Delayed::added))
                        .map(inquiry.packets()::ofDelay));
    }

    static Cause ofReadDepth(int depth) {
        return Cause.root(
                        "read-depth",
                        "too few READs may be outstanding",
                        () -> "max_rd_atomic is %s, so %s"
                                .formatted(
                                        depth,
                                        depth == 0
                                                ? "no READ or atomic can start"
                                                : "each further READ waited a round trip for an earlier one"))
                .remedy("raise max_rd_atomic, and the peer's max_dest_rd_atomic with it");
    }

    private static Cause ofShortTimeout() {
        return Cause.root(
                        "ack-timeout-short",
                        "an ACK timeout is shorter than the round trip",
                        () -> "no packet of it was dropped, so its ACKs came after the timeout")
                .inferred();
    }

    private static boolean isRead(Transfer transfer) {
        return 2 * transfer.fetched() > transfer.bytes();
    }

    /** Dates a transfer by its last progress. It is recorded only when its queue pair ends, which may be much later. */
    private static Transfer whenItEnded(Transfer transfer) {
        return new Transfer(
                transfer.last(),
                transfer.node(),
                transfer.port(),
                transfer.bytes(),
                transfer.fetched(),
                transfer.first(),
                transfer.last(),
                transfer.busy(),
                transfer.atLineRate(),
                transfer.losses(),
                transfer.side());
    }
}
