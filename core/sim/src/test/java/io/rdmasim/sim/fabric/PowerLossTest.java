package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Parts.COLD;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.fault.CrashFault;
import io.rdmasim.sim.scenario.fault.FaultKind;
import io.rdmasim.sim.scenario.fault.SwitchDownFault;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A node without power does nothing, whatever it had begun. */
class PowerLossTest {

    static Stream<Arguments> powerLosses() {
        return Stream.of(Arguments.of(CrashFault.class, "h1"), Arguments.of(SwitchDownFault.class, "leaf0"));
    }
    /** The power goes while the SMP that gives the node its LID is inside the firmware. */
    @ParameterizedTest
    @MethodSource("powerLosses")
    void firmwareAnswersNoSmpAfterThePowerHasGone(Class<? extends FaultKind> kind, String node) {
        Part cold = all(duration(100 * MILLISECOND), COLD);
        Rig undisturbed = new Rig(star(3), cold);
        undisturbed.finish();
        long lidSetAt =
                undisturbed.events(node, FabricEvent.LidAssigned.class).get(0).time();

        Rig rig = new Rig(star(3), cold, fault(kind).on(node).at((lidSetAt / NANOSECOND - 2000) * NANOSECOND));
        rig.finish();

        assertThat(rig.events(node, FabricEvent.LidAssigned.class)).isEmpty();
    }

    @Test
    void anEthernetSwitchWithoutPowerComputesNoRoutes() {
        Rig rig = Rig.on(
                leafSpine(2, 2, 1),
                ON_ROCE,
                portDown().onCable("leaf0", 2).at(SECOND),
                fault(SwitchDownFault.class).on("spine1").at(1010 * MILLISECOND));
        rig.run(2 * SECOND);

        assertThat(rig.events("spine1", FabricEvent.RoutingUpdate.class)).isEmpty();
        assertThat(rig.events("leaf1", FabricEvent.RoutingUpdate.class)).isNotEmpty();
    }
}
