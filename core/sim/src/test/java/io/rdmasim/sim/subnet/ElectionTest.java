package io.rdmasim.sim.subnet;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Parts.COLD;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.managers;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.seed;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.star;
import static io.rdmasim.sim.rig.Parts.start;
import static io.rdmasim.sim.rig.Parts.switchesOf;
import static io.rdmasim.sim.rig.Parts.timing;
import static io.rdmasim.sim.rig.Subnets.lids;
import static io.rdmasim.sim.rig.Subnets.managersKnown;
import static io.rdmasim.sim.rig.Subnets.states;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.QpType;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.fabric.FabricSettings.Timing;
import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.rig.FaultPart;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.ScenarioSpec;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.fault.CrashFault;
import io.rdmasim.sim.scenario.fault.FaultKind;
import io.rdmasim.sim.scenario.fault.PortDownFault;
import io.rdmasim.sim.scenario.fault.SmRestartFault;
import io.rdmasim.sim.scenario.fault.SplitFault;
import io.rdmasim.sim.scenario.fault.SwitchDownFault;
import io.rdmasim.sim.scenario.fault.Targets.Order;
import io.rdmasim.sim.subnet.SmSettings.Timers;
import io.rdmasim.sim.wire.PacketKind;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Several subnet managers. */
class ElectionTest {
    private static final Topology TREE = leafSpine(4, 2, 2);

    static Stream<Arguments> failuresOfTheMaster() {
        return Stream.of(
                Arguments.of("h0", CrashFault.class),
                Arguments.of("h0", PortDownFault.class),
                Arguments.of("h0", SmRestartFault.class),
                Arguments.of("spine0", SwitchDownFault.class),
                Arguments.of("spine0", SmRestartFault.class));
    }

    @ParameterizedTest
    @MethodSource("failuresOfTheMaster")
    void connectionsOutliveTheMasterAndNewOnesSucceedAfterFailover(String master, Class<? extends FaultKind> kind) {
        Rig rig = Rig.on(
                TREE,
                managers(master, "h7"),
                server().on("h2"),
                client().named("old")
                        .on("h3")
                        .to("h2")
                        .with(ClientSpec::connections, 4)
                        .with(ClientSpec::heartbeat, 100 * MILLISECOND)
                        .with(AckTimeout::timeout, 14),
                client().named("new").on("h5").to("h2").startingAt(20 * SECOND),
                fault(kind).on(master).ifMaster().at(15 * SECOND));
        List<Integer> before = lids(rig);
        rig.runUntil(50 * SECOND);
        assertThat(rig.resultSoFar().metrics()).containsEntry("connections.up", 4L);
        assertThat(rig.events("h5", ConnectionEvent.Failed.class))
                .isNotEmpty()
                .allMatch(event -> event.why() == WantedConnection.Ending.ROUTE_ERROR);

        rig.runUntil(60 * SECOND);
        assertThat(states(rig, "h7"))
                .as("polls at 20, 30, 40 and 50 s go unanswered")
                .containsExactly("0 STANDBY", "50 DISCOVERING", "50 MASTER");
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("connections.up", 5L)
                .containsEntry("connections.lost", 0L);
        assertThat(rig.resultSoFar().measure("sm.failover_s")).isBetween(35.8, 36.0);
        assertThat(lids(rig).subList(1, 8)).isEqualTo(before.subList(1, 8));
    }

    @Test
    void aBetterManagerThatReturnsIsHandedTheSubnetAndClientsRegisterAgain() {
        Rig rig = Rig.on(
                TREE, managers("h0", "h7"), crash().on("h0").at(5 * SECOND).lasting(60 * SECOND));
        Peer bystander = new Peer(rig, "h4", QpType.UD);
        rig.runUntil(120 * SECOND);
        assertThat(states(rig, "h7")).containsExactly("0 STANDBY", "40 DISCOVERING", "40 MASTER", "65 STANDBY");
        assertThat(managersKnown(rig)).containsExactly("h0");
        assertThat(rig.resultSoFar().metrics()).containsEntry("sm.masters", 1L).containsEntry("sm.handovers", 1L);
        assertThat(bystander.asyncEvents)
                .containsExactly(
                        AsyncEvent.Type.SM_CHANGE,
                        AsyncEvent.Type.CLIENT_REREGISTER,
                        AsyncEvent.Type.SM_CHANGE,
                        AsyncEvent.Type.CLIENT_REREGISTER);
    }

    /** On a cold start the halves also give out the same LIDs. */
    @ParameterizedTest
    @CsvSource({"UP, 5", "COLD, 0"})
    void eachHalfOfASplitGetsAMasterAndAMergeLeavesOne(ScenarioSpec.Start start, int atSeconds) {
        Rig rig = Rig.on(
                TREE,
                start(start),
                managers("h0", "h7"),
                server().on("h1", "h4"),
                client().on("h2", "h6").to("h1", "h4").startingAt(50 * SECOND),
                fault(SplitFault.class)
                        .on(hosts(4, 7))
                        .on("leaf2", "leaf3", "spine1")
                        .at(atSeconds * SECOND)
                        .lasting(70 * SECOND));
        rig.runUntil(69 * SECOND);
        assertThat(rig.resultSoFar().metrics()).containsEntry("sm.masters", 2L).containsEntry("connections.up", 2L);
        rig.runUntil(200 * SECOND);
        assertThat(rig.count("sm.masters")).isEqualTo(1);
        assertThat(lids(rig)).doesNotHaveDuplicates();
        assertThat(managersKnown(rig)).containsExactly("h0");
        assertThat(rig.count("connections.up")).isEqualTo(4);
    }

    @Test
    void aRestartKeepsTheLidsAndMayChangeTheRouting() {
        Rig rig = Rig.on(
                TREE,
                fault(SmRestartFault.class)
                        .on("h0")
                        .at(SECOND)
                        .lasting(2 * SECOND)
                        .changingManagers(set(ManagerSpec::routing, Routing.Engine.UPDN)));
        List<Integer> before = lids(rig);
        Switch spine = (Switch) rig.node("spine0");
        int otherSpine = rig.node("spine1").port(0).lid();
        assertThat(spine.portFor(otherSpine)).isNotEqualTo(ForwardingTable.NO_PORT);
        rig.runUntil(4 * SECOND);
        assertThat(spine.portFor(otherSpine)).isEqualTo(ForwardingTable.NO_PORT);
        assertThat(lids(rig)).isEqualTo(before);
        assertThat(rig.resultSoFar().measure("sm.failover_s")).isBetween(2.0, 2.1);
    }

    @Test
    void aSwitchThatManagedItselfUnderTheMastersLidIsProgrammedAgain() {
        Rig rig = Rig.on(
                star(4),
                managers("h0", "leaf0"),
                server().on("h1"),
                client().on("h2").to("h1").startingAt(5 * SECOND),
                fault(SwitchDownFault.class).on("leaf0").at(SECOND).lasting(SECOND));
        rig.runUntil(6 * SECOND);
        assertThat(managersKnown(rig)).containsExactly("h0");
        assertThat(rig.resultSoFar().metrics()).containsEntry("connections.up", 1L);
    }

    @Property(tries = 150, seed = "4")
    void afterAnyFaultsTheBestIsTheOnlyMasterOfAWorkingSubnet(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        String[] managingHosts = {"h0", "h3", "h7"};
        List<FaultPart> kinds = List.of(
                crash().on(managingHosts).ifMaster(),
                crash().on(managingHosts).with(Order::pick, 1),
                fault(SmRestartFault.class).on(managingHosts).on("spine0").ifMaster(),
                fault(SmRestartFault.class).on("h3"),
                fault(SwitchDownFault.class).on(switchesOf(TREE)).with(Order::pick, 1),
                fault(SplitFault.class).on(hosts(0, 3)).on("leaf0", "leaf1", "spine1"),
                portDown().on(managingHosts).ifMaster(),
                loss(0.2).on(switchesOf(TREE)).with(Order::pick, 2),
                drop(PacketKind.SMP).on(managingHosts).with(Order::pick, 1));
        Part[] chosen = Stream.generate(() -> {
                    long at = random.nextInt(20_000) * MILLISECOND;
                    long length = random.nextInt(15_000) * MILLISECOND;
                    return kinds.get(random.nextInt(kinds.size())).at(at).lasting(length);
                })
                .limit(5)
                .toArray(Part[]::new);
        String faults = Arrays.toString(chosen);
        Rig rig = Rig.on(
                TREE,
                random.nextBoolean() ? timing(Timing.COARSE) : COLD,
                seed(seed),
                managers("h0", "h3", "h7", "spine0"),
                sm(set(Timers::pollInterval, SECOND).and(ManagerSpec::lmc, random.nextInt(2))),
                server().on("h1", "h4"),
                client().on("h2", "h6").to("h1", "h4").startingAt(70 * SECOND),
                all(chosen));
        rig.runUntil(71 * SECOND);
        assertThat(managersKnown(rig)).as(faults).containsExactly("h0");
        assertThat(lids(rig)).as(faults).doesNotHaveDuplicates();
        assertThat(rig.resultSoFar().metrics())
                .as(faults)
                .containsEntry("sm.masters", 1L)
                .containsEntry("connections.up", 4L)
                .containsEntry("connections.failed", 0L);
    }
}
