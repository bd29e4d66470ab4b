package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.PacketEvent.Dropped;
import io.rdmasim.sim.event.PacketEvent.Impaired;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.wire.DropReason;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The UD and UC messages that were dropped for something that an app or a setting did. These transports report no error, so
 * the drop is all that shows. What faults, outages and congestion lose is left out, since such a transport is meant to lose it.
 */
final class UndeliveredMessages implements Rule {
    private static final Set<DropReason> MISTAKES = EnumSet.of(
            DropReason.BAD_QKEY,
            DropReason.BAD_PKEY,
            DropReason.NO_RECEIVE,
            DropReason.BROKEN_MESSAGE,
            DropReason.NO_QP,
            DropReason.QP_STATE,
            DropReason.TOO_LONG,
            DropReason.NOT_ROUTABLE,
            DropReason.HOP_LIMIT,
            DropReason.NO_LANE);

    private record Flow(long from, long to, int qpn, DropReason reason) {}

    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        History history = inquiry.history();
        Map<Flow, List<Impaired>> flows = history.all(Dropped.class)
                .filter(drop -> drop.headers().isUnreliable() && MISTAKES.contains(drop.reason()))
                // IPoIB's datagrams cannot be told from an app's, and IP makes up for their loss.
                .filter(drop ->
                        history.receiverOf(drop) >= 0 && !IpoibCauses.hasDriver(history, history.senderOf(drop)))
                .collect(Collectors.groupingBy(
                        drop -> new Flow(
                                drop.headers().from(),
                                drop.headers().to(),
                                drop.headers().toId(),
                                drop.reason()),
                        LinkedHashMap::new,
                        Collectors.<Impaired>toList()));
        flows.forEach((flow, drops) -> inquiry.packets()
                .ofDrops(drops, drop -> ofReceiver(inquiry, drop))
                .filter(cause -> cause.isKnown() && cause.root().fault() < 0)
                .ifPresent(cause -> failures.report(
                        Symptom.UNDELIVERED,
                        flow.reason.toString(),
                        drops.get(0),
                        () -> cause.ledTo(
                                "undelivered",
                                () -> "a message from %s did not reach QP %s of %s at %s"
                                        .formatted(
                                                history.name(history.senderOf(drops.get(0))),
                                                Words.hex(flow.qpn),
                                                history.name(history.receiverOf(drops.get(0))),
                                                Quantities.at(drops.get(0).time()))))));
    }

    /** A message that arrives after its receiver has ended is late, and nobody's mistake. */
    private static Optional<Cause> ofReceiver(Inquiry inquiry, Dropped drop) {
        boolean ended = inquiry.history()
                        .lastOfQp(
                                VerbsEvent.QpEnded.class,
                                drop.node(),
                                drop.headers().toId(),
                                0,
                                drop.time())
                        .isPresent()
                || inquiry.faults()
                        .last(
                                drop.node(),
                                drop.time(),
                                FaultEffect.HOST_POWER_LOSS,
                                FaultEffect.PROCESS_EXIT,
                                FaultEffect.DEVICE_REMOVAL)
                        .isPresent();
        return ended ? Optional.empty() : inquiry.tracer().transport().ofQpState(drop, 0);
    }
}
