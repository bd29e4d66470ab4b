package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.Switch;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulated time that a manager takes over a sweep, and what happens meanwhile. */
class SweepCostTest {
    /** 3 leaves, 2 spines and 6 hosts make 5 tables of 11 LIDs. */
    private static final String TREE = "topology: 'leaf-spine:leaves=3,spines=2,hosts=2'";

    private static final String PULLED_CABLE = "faults: [{at: 1s, do: port-down, links: 'leaf1:3'}]";

    /** The figures are the CPU seconds of OpenSM 3.3.23 on ibsim, from a pulled cable to SUBNET UP. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            leaf-spine:leaves=8,spines=4,hosts=18 | leaf5:19 | 0.05
            fat-tree:16                           | leaf5:9  | 0.8
            fat-tree:24                           | leaf5:13 | 4.4
            """)
    void aRerouteTakesAboutAsLongAsOpenSms(String topology, String cable, double openSm) {
        for (String timing : List.of("wire", "coarse")) {
            RunResult result = result("""
                    duration: %ss
                    fabric: {topology: '%s', timing: %s}
                    faults: [{at: 1ms, do: port-down, links: '%s'}]
                    """.formatted(4 * openSm, topology, timing, cable));
            assertThat(result.measure("sm.reroute_s")).as(timing).isBetween(openSm / 3, openSm * 3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"wire", "coarse"})
    void noTableChangesUntilAllRoutesAreComputed(String timing) {
        Rig rig = Rig.on(TREE + ", timing: " + timing, "sm: {route_time: 10ms}\n" + PULLED_CABLE);
        List<Integer> before = tables(rig);
        rig.runUntil(1550 * MILLISECOND);
        assertThat(tables(rig)).isEqualTo(before);
        rig.runUntil(1600 * MILLISECOND);
        assertThat(tables(rig)).isNotEqualTo(before);
    }

    @Test
    void aManagerThatExitsWhileItComputesWritesNothing() {
        Rig rig = Rig.on(TREE, "sm: {route_time: 10ms}\n" + PULLED_CABLE);
        List<Integer> before = tables(rig);
        rig.runUntil(1200 * MILLISECOND);
        rig.inject("{do: sm-restart, for: 5s}");
        rig.runUntil(3 * SECOND);
        assertThat(tables(rig)).isEqualTo(before);
    }

    @Test
    void routingThatWouldOutlastTheClockNeverEnds() {
        Rig rig = Rig.on(TREE, "sm: {route_time: 100h}\n" + PULLED_CABLE);
        rig.runUntil(3 * SECOND);
        assertThat(rig.events("h0", SubnetEvent.Sweep.class)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 1024})
    void everySmpCostsItsTimeWhateverTheWindow(int window) {
        Rig rig = Rig.on(TREE + ", start: cold", "sm: {smp_time: 1ms, route_time: 0, smps_in_flight: " + window + "}");
        rig.runUntil(SECOND);
        List<Long> sent = rig.sent().stream()
                .filter(packet -> packet.host().equals("h0"))
                .map(Rig.Sent::time)
                .toList();
        assertThat(Rig.gapsMs(sent)).hasSizeGreaterThan(50).allMatch(gap -> gap >= 1);
        assertThat(rig.resultSoFar().measure("sm.subnet_up_s")).isCloseTo(sent.size() * 1e-3, within(0.01));
    }

    /** The first cable starts a sweep, which has reached most switches through the second by the time that goes. */
    @Test
    void aCableThatGoesDuringADiscoveryCostsNoHostItsRoutes() {
        Rig rig = Rig.on(TREE, """
                sm: {smp_time: 1ms}
                faults: [{at: 1s, do: port-down, links: 'leaf1:3'}, {at: 1020ms, do: port-down, links: 'leaf0:3'}]
                """);
        rig.runUntil(9 * SECOND);
        assertThat(rig.events("h0", SubnetEvent.Sweep.class)).isNotEmpty().allMatch(sweep -> sweep.lids() == 11);
    }

    private static RunResult result(String yaml) {
        return Shipped.run(ScenarioFile.of(new ScenarioText(yaml, null)), event -> {});
    }

    private static List<Integer> tables(Rig rig) {
        return rig.topology().switches().stream()
                .map(node -> (Switch) rig.node(node.name()))
                .flatMap(node ->
                        IntStream.rangeClosed(1, rig.topology().lidsNeeded()).mapToObj(node::portFor))
                .toList();
    }
}
