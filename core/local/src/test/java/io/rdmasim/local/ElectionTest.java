package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.QpType;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Several subnet managers. */
class ElectionTest {
    private static final String TREE = "topology: 'leaf-spine:leaves=4,spines=2,hosts=2'";

    private static List<String> states(Rig rig, String node) {
        return rig.events(node, SubnetEvent.ManagerStateChanged.class).stream()
                .map(event -> event.time() / SECOND + " " + event.state())
                .toList();
    }

    /** The nodes that the hosts take for their manager. */
    private static Set<String> managers(Rig rig) {
        return rig.topology().hosts().stream()
                .map(host -> rig.node(host.name()).port(1).smLid())
                .flatMap(lid -> rig.topology().nodes().stream().filter(node -> lid > 0 && lidOf(rig, node) == lid))
                .map(NodeSpec::name)
                .collect(Collectors.toSet());
    }

    private static int lidOf(Rig rig, NodeSpec node) {
        return rig.node(node.name()).port(node.isSwitch() ? 0 : 1).lid();
    }

    private static List<Integer> lids(Rig rig) {
        return rig.topology().nodes().stream().map(node -> lidOf(rig, node)).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {hosts: 'h5,h0,h7'}                                     | h5
            {switches: 'spine1,leaf2', hosts: h0}                   | spine1
            [{hosts: h0, priority: 3}, {switches: leaf3, priority: 9}] | leaf3
            {hosts: 'h5,h2', priority: 1}                           | h2
            """)
    void fromColdOrUpOneOfThemBecomesMaster(String sm, String winner) {
        for (String start : List.of("cold", "up")) {
            Rig rig = Rig.on(TREE + ", start: " + start, "sm: " + sm);
            rig.run(60 * SECOND);
            assertThat(managers(rig)).containsExactly(winner);
            assertThat(rig.count("sm.masters")).isEqualTo(1);
            assertThat(rig.resultSoFar().measure("sm.subnet_up_s")).isLessThan(0.1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "hosts, h0, crash",
        "hosts, h0, port-down",
        "hosts, h0, sm-restart",
        "switches, spine0, switch-down",
        "switches, spine0, sm-restart"
    })
    void connectionsOutliveTheMasterAndNewOnesSucceedAfterFailover(String kind, String master, String fault) {
        Rig rig = Rig.on(TREE, """
                sm: [{%1$s: %2$s}, {hosts: h7}]
                apps:
                  - {app: server, hosts: h2}
                  - {app: client, name: old, hosts: h3, to: h2, connections: 4, heartbeat: 100ms, qp: {timeout: 14}}
                  - {app: client, name: new, hosts: h5, to: h2, start: 20s}
                faults: [{at: 15s, do: %3$s, %1$s: master-sm}]
                """.formatted(kind, master, fault));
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
        Rig rig = Rig.on(TREE, "sm: {hosts: 'h0,h7'}\nfaults: [{at: 5s, do: crash, hosts: h0, for: 60s}]");
        Peer bystander = new Peer(rig, "h4", QpType.UD);
        rig.runUntil(120 * SECOND);
        assertThat(states(rig, "h7")).containsExactly("0 STANDBY", "40 DISCOVERING", "40 MASTER", "65 STANDBY");
        assertThat(managers(rig)).containsExactly("h0");
        assertThat(rig.resultSoFar().metrics()).containsEntry("sm.masters", 1L).containsEntry("sm.handovers", 1L);
        assertThat(bystander.asyncEvents)
                .containsExactly(
                        AsyncEvent.Type.SM_CHANGE,
                        AsyncEvent.Type.CLIENT_REREGISTER,
                        AsyncEvent.Type.SM_CHANGE,
                        AsyncEvent.Type.CLIENT_REREGISTER);
    }

    @Test
    void aFaultOnTheMasterFindsWhoeverIsMasterThen() {
        Rig rig = Rig.on(
                TREE + ", timing: coarse",
                "sm: {hosts: 'h0,h3,h7'}\nfaults: [{at: 5s, every: 60s, times: 2, do: crash, hosts: master-sm}]");
        rig.runUntil(180 * SECOND);
        assertThat(Stream.of("h0", "h3", "h7")
                        .map(host -> rig.events(host, FaultEvent.Begin.class).size()))
                .containsExactly(1, 1, 0);
        assertThat(rig.events("leaf1", FabricEvent.PortStateChanged.class))
                .first()
                .matches(event -> event.time() == 65 * SECOND + MILLISECOND);
        assertThat(managers(rig)).containsExactly("h7");
    }

    /** On a cold start the halves also give out the same LIDs. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {"up | 5s | hosts: 'h[4-7]'", "cold | 0s | switches: 'leaf[2-3],spine1'"})
    void eachHalfOfASplitGetsAMasterAndAMergeLeavesOne(String start, String at, String side) {
        Rig rig = Rig.on(TREE + ", start: " + start, """
                sm: {hosts: 'h0,h7'}
                apps:
                  - {app: server, hosts: 'h[1,4]'}
                  - {app: client, hosts: 'h[2,6]', to: 'h[1,4]', start: 50s}
                faults: [{at: %s, for: 70s, do: split, %s}]
                """.formatted(at, side));
        rig.runUntil(69 * SECOND);
        assertThat(rig.resultSoFar().metrics()).containsEntry("sm.masters", 2L).containsEntry("connections.up", 2L);
        rig.runUntil(200 * SECOND);
        assertThat(rig.count("sm.masters")).isEqualTo(1);
        assertThat(lids(rig)).doesNotHaveDuplicates();
        assertThat(managers(rig)).containsExactly("h0");
        assertThat(rig.count("connections.up")).isEqualTo(4);
    }

    @Test
    void aRestartKeepsTheLidsAndMayChangeTheRouting() {
        Rig rig = Rig.on(TREE, "faults: [{at: 1s, do: sm-restart, for: 2s, set: {routing: updn}}]");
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
        Rig rig = Rig.on("topology: 'star:4'", """
                sm: {hosts: h0, switches: leaf0}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, start: 5s}]
                faults: [{at: 1s, for: 1s, do: switch-down, switches: leaf0}]
                """);
        rig.runUntil(6 * SECOND);
        assertThat(managers(rig)).containsExactly("h0");
        assertThat(rig.resultSoFar().metrics()).containsEntry("connections.up", 1L);
    }

    @Property(tries = 150, seed = "4")
    void afterAnyFaultsTheBestIsTheOnlyMasterOfAWorkingSubnet(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<String> kinds = List.of(
                "crash, hosts: master-sm",
                "crash, hosts: 'h[0,3,7]', pick: 1",
                "sm-restart",
                "sm-restart, hosts: h3",
                "switch-down, switches: all, pick: 1",
                "split, hosts: 'h[0-3]'",
                "port-down, hosts: master-sm",
                "loss, rate: 0.2, switches: all, pick: 2",
                "drop, packets: smp, hosts: 'h[0,3,7]', pick: 1");
        String faults = IntStream.range(0, 5)
                .mapToObj(i -> "{at: %sms, for: %sms, do: %s}"
                        .formatted(
                                random.nextInt(20_000),
                                random.nextInt(15_000),
                                kinds.get(random.nextInt(kinds.size()))))
                .collect(Collectors.joining(", "));
        Rig rig = Rig.on(TREE + (random.nextBoolean() ? ", timing: coarse" : ", start: cold"), """
                seed: %s
                sm: {hosts: 'h0,h3,h7', switches: spine0, poll_interval: 1s, lmc: %s}
                apps: [{app: server, hosts: 'h[1,4]'}, {app: client, hosts: 'h[2,6]', to: 'h[1,4]', start: 70s}]
                faults: [%s]
                """.formatted(
                        seed, random.nextInt(2), faults));
        rig.runUntil(71 * SECOND);
        assertThat(managers(rig)).as(faults).containsExactly("h0");
        assertThat(lids(rig)).as(faults).doesNotHaveDuplicates();
        assertThat(rig.resultSoFar().metrics())
                .as(faults)
                .containsEntry("sm.masters", 1L)
                .containsEntry("connections.up", 4L)
                .containsEntry("connections.failed", 0L);
    }
}
