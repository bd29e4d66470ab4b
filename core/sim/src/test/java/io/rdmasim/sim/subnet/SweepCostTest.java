package io.rdmasim.sim.subnet;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Parts.COLD;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.timing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.FabricSettings.Timing;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.fault.SmRestartFault;
import io.rdmasim.sim.subnet.SmSettings.Timers;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulated time that a manager takes over a sweep, and what happens meanwhile. */
class SweepCostTest {
    /** 3 leaves, 2 spines and 6 hosts make 5 tables of 11 LIDs. */
    private static final Topology TREE = leafSpine(3, 2, 2);

    private static final Part PULLED_CABLE = portDown().onCable("leaf1", 3).at(SECOND);

    @ParameterizedTest
    @EnumSource
    void noTableChangesUntilAllRoutesAreComputed(Timing timing) {
        Rig rig = Rig.on(TREE, timing(timing), sm(set(Timers::routeTime, 10 * MILLISECOND)), PULLED_CABLE);
        List<Integer> before = tables(rig);
        rig.runUntil(1550 * MILLISECOND);
        assertThat(tables(rig)).isEqualTo(before);
        // Distributed timing makes every link of so small a tree long, so an SMP's round trip takes 8 ms instead of 2.
        rig.runUntil((1550 + (timing == Timing.DISTRIBUTED ? 200 : 50)) * MILLISECOND);
        assertThat(tables(rig)).isNotEqualTo(before);
    }

    @Test
    void aManagerThatExitsWhileItComputesWritesNothing() {
        Rig rig = Rig.on(TREE, sm(set(Timers::routeTime, 10 * MILLISECOND)), PULLED_CABLE);
        List<Integer> before = tables(rig);
        rig.runUntil(1200 * MILLISECOND);
        rig.inject(fault(SmRestartFault.class).on("h0").lasting(5 * SECOND));
        rig.runUntil(3 * SECOND);
        assertThat(tables(rig)).isEqualTo(before);
    }

    @Test
    void routingThatWouldOutlastTheClockNeverEnds() {
        Rig rig = Rig.on(TREE, sm(set(Timers::routeTime, 100 * 3600 * SECOND)), PULLED_CABLE);
        rig.runUntil(3 * SECOND);
        assertThat(rig.events("h0", SubnetEvent.Sweep.class)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 1024})
    void everySmpCostsItsTimeWhateverTheWindow(int window) {
        Rig rig = Rig.on(
                TREE,
                COLD,
                sm(set(Timers::smpTime, MILLISECOND).and(Timers::routeTime, 0).and(Timers::smpsInFlight, window)));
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
        Rig rig = Rig.on(
                TREE,
                sm(set(Timers::smpTime, MILLISECOND)),
                portDown().onCable("leaf1", 3).at(SECOND),
                portDown().onCable("leaf0", 3).at(1020 * MILLISECOND));
        rig.runUntil(9 * SECOND);
        assertThat(rig.events("h0", SubnetEvent.Sweep.class)).isNotEmpty().allMatch(sweep -> sweep.lids() == 11);
    }

    private static List<Integer> tables(Rig rig) {
        return rig.topology().switches().stream()
                .map(node -> (Switch) rig.node(node.name()))
                .flatMap(node ->
                        IntStream.rangeClosed(1, rig.topology().lidsNeeded()).mapToObj(node::portFor))
                .toList();
    }
}
