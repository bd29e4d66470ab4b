package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.topology.TopologyFile;
import io.rdmasim.sim.fabric.Topology;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users' topology files, with the real Graphviz and a real broker. */
class TopologyFilesTest {
    @TempDir
    Path dir;

    @Test
    void graphvizTakesAwkwardNamesAsTextAndItsOwnRewritingReadsBack() throws Exception {
        Product.require(Product.succeeds("dot", "-V"), "needs Graphviz");
        Path cables = Files.writeString(dir.resolve("cables.csv"), """
Switch,Port,Host,Port,Speed
"=leaf ""one""\",Ethernet1/1,"a,b\\",eth0,25G
"=leaf ""one""\",Ethernet1/2,node,eth0,25G
""");
        String graph = rdmasim("topo", cables, "--format", "dot").expect(0).out();
        var canonical = Product.command("dot", "-Tcanon", Files.writeString(dir.resolve("ours.dot"), graph))
                .expect(0);
        assertThat(canonical.err()).isEmpty();
        Topology back = TopologyFile.read(canonical.out(), "canonical", TopologyFile.Options.NONE)
                .topology();
        assertThat(back.nodes()).map(Topology.NodeSpec::description).containsExactly("=leaf \"one\"", "a,b\\", "node");
        assertThat(back.cables())
                .map(cable -> back.describe(cable.a()))
                .containsExactly("_leaf_one_:Ethernet1/1", "_leaf_one_:Ethernet1/2");
    }

    @Test
    @Tag("slow")
    void namesRolesAndLatenciesReachTheServices() throws Exception {
        Files.writeString(dir.resolve("fabric.dot"), """
graph { edge [speed="25G", latency="1ms"]
  a:eth0 -- x:p1; a:eth1 -- y:p1 [latency="3ms"]; b:eth0 -- x:p2; b:eth1 -- y:p2; x:p9 -- y:p9 }
""");
        Path scenario = Files.writeString(dir.resolve("s.yaml"), """
duration: 2s
fabric: {topology: fabric.dot, link_layer: roce, adapters: joined, switches: [x, y]}
apps:
  - {app: server, hosts: a, adapter: eth1}
  - {app: client, hosts: b, to: a, adapter: eth1, heartbeat: 100ms, qp: {timeout: 12}}
faults: [{at: 500ms, do: port-down, links: 'b:eth1'}]
expect: {connections.established: 1, connections.lost: 1}
""");
        Product.assertSameResult(
                Product.run(scenario, dir.resolve("local")),
                Product.run(scenario, dir.resolve("cluster"), "--cluster"));
    }
}
