package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;

/** The faults that hit each packet on some cables with a given probability. */
public sealed interface RandomPacketFault extends FaultKind
        permits LossFault, CorruptFault, DuplicateFault, ReorderFault {
    /** The keys that these faults share. */
    record Packets(
            @Inline Targets.Cables targets,
            @Inline Lasting lasting,
            Direction direction,

            @Key(min = 0, max = 1, doc = "The probability with which each packet is hit.")
            double rate) {}

    Packets packets();

    @Override
    default Targets targets() {
        return packets().targets();
    }

    @Override
    default Lasting lasting() {
        return packets().lasting();
    }

    @Override
    default Direction direction() {
        return packets().direction();
    }

    @Override
    default FaultEffect effect() {
        return FaultEffect.PACKET_IMPAIRMENT;
    }

    @Override
    default Reach reach() {
        return Reach.CABLES;
    }

    @Override
    default void end(FaultSite site) {}
}
