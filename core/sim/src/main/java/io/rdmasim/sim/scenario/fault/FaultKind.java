package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.keys.FamilyMember;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.keys.Values;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One kind of fault: a record of its keys, with what it does to a node and the words that describe it. The kinds are
 * listed here, or in a sealed interface that is listed here, and nowhere else.
 */
public sealed interface FaultKind extends FamilyMember
        permits PortDownFault,
                PortUpFault,
                RestartFault,
                CrashFault,
                LatencyFault,
                MtuFault,
                PauseStormFault,
                RandomPacketFault,
                DropFault,
                DeviceRemoveFault,
                AddrChangeFault,
                GidChangeFault,
                PauseFault,
                SwitchDownFault,
                SmRestartFault,
                SplitFault {

    /** How far a fault reaches beyond the nodes that it names. */
    enum Reach {
        /** The fault acts only on its targets. */
        NODE,
        /** The fault also acts at both ends of the targets' cables. */
        CABLES,
        /** The fault also takes the targets' cables down, which each end records. */
        CUTS_CABLES
    }

    Targets targets();

    /** The class of effect by which analysis recognizes the fault, and {@code explain} describes it. */
    FaultEffect effect();

    Reach reach();

    /** Called on each node that the fault reaches, when the fault begins there. */
    void begin(FaultSite site);

    /** Called on the same nodes when the fault ends, after whatever it did to their cables has been lifted. */
    void end(FaultSite site);

    /** Whether the fault means nothing on InfiniBand. */
    default boolean needsRoce() {
        return false;
    }

    /** Checks what the ranges of single keys cannot express. */
    default void check(Source source, Fabric fabric) {}

    // The following methods are defaults for optional keys. A record that has a component of the same name overrides
    // the default with its accessor.

    default Lasting lasting() {
        return new Lasting(OptionalLong.empty());
    }

    default Direction direction() {
        return Direction.BOTH;
    }

    /** New settings with which the apps on the targets start again. */
    default Optional<Values> appChanges() {
        return Optional.empty();
    }

    /** New settings with which the managers on the targets start again. */
    default Optional<Values> managerChanges() {
        return Optional.empty();
    }
}
