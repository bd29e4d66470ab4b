package io.rdmasim.sim.subnet;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.fatTree;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.fabric.Generators.torus;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.ManagerSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RoutingTest {

    @ParameterizedTest
    @MethodSource("trees")
    void underFtreeNoTwoFlowsOfAShiftShareALink(Topology tree) {
        SubnetPlan plan = SubnetPlan.of(tree, new Routing(Routing.Engine.FTREE, List.of(), null));
        int hosts = tree.hosts().size();
        for (int shift = 1; shift < hosts; shift++) {
            List<PortRef> exits = new ArrayList<>();
            for (int host = 0; host < hosts; host++) {
                int lid = plan.lidOf(new PortRef((host + shift) % hosts, 1));
                for (int at = tree.peerOf(new PortRef(host, 1)).node();
                        tree.node(at).isSwitch();
                        at = tree.peerOf(exits.get(exits.size() - 1)).node()) {
                    exits.add(new PortRef(at, plan.tableOf(at).portFor(lid)));
                }
            }
            assertThat(exits).as("shift " + shift).doesNotHaveDuplicates();
        }
    }

    @Test
    void ftreeGivesWayToMinHopWhenACableIsLost() {
        Rig rig = Rig.on(
                fatTree(4),
                sm(set(ManagerSpec::routing, Routing.Engine.FTREE)),
                portDown().onCable("leaf3", 3).at(SECOND).lasting(SECOND));
        rig.run(5 * SECOND);
        assertThat(rig.events("h0", SubnetEvent.RoutingFallback.class))
                .isNotEmpty()
                .allMatch(event -> event.time() < 2010 * MILLISECOND);
    }

    @Test
    void tablesThatGoInCirclesCostAPacketAndNotTheRun() {
        Rig rig = new Rig(torus(List.of(3), 1), duration(SECOND));
        Topology ring = rig.topology();
        ForwardingTable onward = new ForwardingTable(9);
        onward.set(9, 2);
        ring.switches().forEach(node -> ((Switch) rig.node(node.name())).startWith(onward, 9));
        Peer peer = new Peer(rig, "h1", QpType.UD);
        peer.connect(peer, step -> {});
        peer.post(SendRequest.datagram(1, peer.pd.createAh(AhAttributes.local(1, 9)), 17, Peer.QKEY));
        assertThat(rig.finish().count("packets.dropped.hop_limit")).isEqualTo(1);
    }

    static Stream<Named<Topology>> trees() {
        return Stream.of(
                Named.of("small fat tree", fatTree(4)),
                Named.of("fat tree", fatTree(8)),
                Named.of("leaves and spines", leafSpine(6, 4, 4)));
    }
}
