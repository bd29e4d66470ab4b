package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Subnets.managersKnown;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.rig.Rig;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the entries of {@code sm} rank the managers, and whom {@code master-sm} selects. */
class ManagerKeysTest {
    private static final String TREE = "topology: 'leaf-spine:leaves=4,spines=2,hosts=2'";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {hosts: 'h5,h0,h7'}                                     | h5
            {switches: 'spine1,leaf2', hosts: h0}                   | spine1
            [{hosts: h0, priority: 3}, {switches: leaf3, priority: 9}] | leaf3
            {hosts: 'h5,h2', priority: 1}                           | h2
            """)
    void fromColdOrUpOneOfThemBecomesMaster(String sm, String winner) {
        for (String start : List.of("cold", "up")) {
            Rig rig = FileRig.on(TREE + ", start: " + start, "sm: " + sm);
            rig.run(60 * SECOND);
            assertThat(managersKnown(rig)).containsExactly(winner);
            assertThat(rig.count("sm.masters")).isEqualTo(1);
            assertThat(rig.resultSoFar().measure("sm.subnet_up_s")).isLessThan(0.1);
        }
    }

    @Test
    void aFaultOnTheMasterFindsWhoeverIsMasterThen() {
        Rig rig = FileRig.on(
                TREE + ", timing: coarse",
                "sm: {hosts: 'h0,h3,h7'}\nfaults: [{at: 5s, every: 60s, times: 2, do: crash, hosts: master-sm}]");
        rig.runUntil(180 * SECOND);
        assertThat(Stream.of("h0", "h3", "h7")
                        .map(host -> rig.events(host, FaultEvent.Begin.class).size()))
                .containsExactly(1, 1, 0);
        assertThat(rig.events("leaf1", FabricEvent.PortStateChanged.class))
                .first()
                .matches(event -> event.time() == 65 * SECOND + MILLISECOND);
        assertThat(managersKnown(rig)).containsExactly("h7");
    }

    @Test
    void portUpFindsTheMasterThatSteppedDown() {
        Rig rig = FileRig.star("""
                sm: {hosts: 'h0,h3'}
                faults: [{at: 1s, do: port-down, hosts: master-sm}, {at: 20s, do: port-up, hosts: master-sm}]
                """);
        rig.runUntil(21 * SECOND);
        assertThat(rig.count("sm.masters")).isEqualTo(1);
    }
}
