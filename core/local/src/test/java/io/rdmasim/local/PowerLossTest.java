package io.rdmasim.local;

import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.FabricEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node without power does nothing, whatever it had begun. */
class PowerLossTest {
    /** The power goes while the SMP that gives the node its LID is inside the firmware. */
    @ParameterizedTest
    @CsvSource({"crash, hosts, h1", "switch-down, switches, leaf0"})
    void firmwareAnswersNoSmpAfterThePowerHasGone(String fault, String targets, String node) {
        String cold = "duration: 100ms\nfabric: {topology: 'star:3', start: cold}\n";
        Rig undisturbed = new Rig(cold);
        undisturbed.finish();
        long lidSetAt =
                undisturbed.events(node, FabricEvent.LidAssigned.class).get(0).time();

        Rig rig = new Rig(cold
                + "faults: [{at: %dns, do: %s, %s: %s}]".formatted(lidSetAt / NANOSECOND - 2000, fault, targets, node));
        rig.finish();

        assertThat(rig.events(node, FabricEvent.LidAssigned.class)).isEmpty();
    }

    @Test
    void anEthernetSwitchWithoutPowerComputesNoRoutes() {
        Rig rig = Rig.on(
                "topology: 'leaf-spine:leaves=2,spines=2,hosts=1', link_layer: roce",
                "faults: [{at: 1s, do: port-down, links: 'leaf0:2'}, {at: 1010ms, do: switch-down, switches: spine1}]");
        rig.run(2 * SECOND);

        assertThat(rig.events("spine1", FabricEvent.RoutingUpdate.class)).isEmpty();
        assertThat(rig.events("leaf1", FabricEvent.RoutingUpdate.class)).isNotEmpty();
    }
}
