package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.topology.IbnetdiscoverReader;
import io.rdmasim.formats.topology.TopologyFile;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.sim.fabric.Topology;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Debian's unmodified opensm and infiniband-diags, on our fabric. */
@Tag("slow")
class IbsimTest {
    private static final Topology TREE = TopologySpec.generate("fat-tree:4");

    @TempDir
    Path dir;

    @BeforeAll
    static void installed() throws IOException {
        ServedFabric.requirePrograms();
    }

    @Test
    void openSmManagesTheFabricUnderItsAppsAndFaults() throws Exception {
        try (ServedFabric fabric = new ServedFabric(dir, """
                duration: 10min
                fabric: {topology: 'fat-tree:4'}
                sm: external
                apps:
                  - {app: server, hosts: h1}
                  - {app: client, hosts: 'h[2-15]', to: h1, heartbeat: 50ms, reconnect: {delay: 100ms}}
                """)) {
            fabric.opensm("h0", "osm", "");
            fabric.awaitLog("osm", "SUBNET UP", 1);
            assertThat(fabric.log("osm")).doesNotContain("ERR ");

            for (String form : List.of(
                    "ibnetdiscover",
                    "ibnetdiscover -g",
                    "ibnetdiscover -p",
                    "iblinkinfo",
                    "iblinkinfo -l",
                    "iblinkinfo --switches-only")) {
                assertThat(cables(TopologyFile.read(fabric.tool("h5", form), form, TopologyFile.Options.NONE)
                                .topology()))
                        .isEqualTo(cables(TREE));
            }
            Topology found = IbnetdiscoverReader.read(fabric.tool("spine2", "ibnetdiscover"), "found");
            assertThat(activeLinks(fabric)).isEqualTo(cables(TREE));
            String trace = "ibtracert " + lid(found, "h15") + " " + lid(found, "h1");
            List<String> exits = exits(fabric.tool("h5", trace), "h15");
            assertThat(exits).hasSize(6).endsWith("leaf0:2");
            assertThat(fabric.tool("h5", "ibroute " + lid(found, "leaf7")))
                    .contains(
                            "36 valid lids",
                            "0x%04x 00%s : (Channel Adapter"
                                    .formatted(lid(found, "h1"), exits.get(1).split(":", -1)[1]));

            // The clients' heartbeats are what leaves by h1's switch port, beside a few MADs.
            Product.await(
                    "the clients have connected",
                    () -> counter(fabric, "-x " + lid(found, "leaf0") + " 2", "PortXmitPkts") > 1000);
            String[] cut = exits.get(3).split(":", -1);
            fabric.type("{do: port-down, links: '" + exits.get(3) + "'}");
            fabric.awaitLog("osm", "SUBNET UP", 2);
            assertThat(fabric.log("osm")).contains("num:128");
            assertThat(exits(fabric.tool("h5", trace), "h15")).hasSize(6).doesNotContain(exits.get(3));
            assertThat(activeLinks(fabric)).hasSize(2 * 47);
            assertThat(counter(fabric, lid(found, cut[0]) + " " + cut[1], "LinkDownedCounter"))
                    .isEqualTo(1);
            fabric.tool("h5", "perfquery -R " + lid(found, cut[0]) + " " + cut[1]);
            assertThat(counter(fabric, lid(found, cut[0]) + " " + cut[1], "LinkDownedCounter"))
                    .isZero();
            assertThat(counter(fabric, "-x " + lid(found, "h0") + " 1", "PortRcvData"))
                    .isPositive();

            // The cut swallowed heartbeats, and their connections are stalled until the ACK timeout has them sent
            // again.
            String fromH15 = "-x " + lid(found, "leaf7") + " 2";
            long whileStalled = counter(fabric, fromH15, "PortRcvPkts");
            Product.await(
                    "the heartbeats flow again", () -> counter(fabric, fromH15, "PortRcvPkts") > whileStalled + 40);

            JsonNode metrics = fabric.quit();
            assertThat(metrics.required("connections.up").asInt()).isEqualTo(14);
            assertThat(metrics.required("connections.lost").asInt()).isZero();
            assertThat(metrics.required("sa.queries").asInt())
                    .as("answered by our own administrator")
                    .isZero();
        }
    }

    @Test
    void theToolsReadOurOwnManagerAndOpenSmStandsByForIt() throws Exception {
        try (ServedFabric fabric = new ServedFabric(dir, """
                duration: 10min
                fabric: {topology: 'star:4', rate: 2xHDR}
                sm: {switches: leaf0, priority: 5, lmc: 1, sl2vl: [0, 3], partitions: [{pkey: 0x7fff, full: all}, {pkey: 0x12, limited: h2}]}
                """)) {
            assertThat(fabric.tool("h1", "sminfo")).contains("sm lid 1 ", "priority 5 state 3 SMINFO_MASTER");
            assertThat(fabric.tool("h1", "saquery NR 6")).containsPattern("NodeDescription\\.+h2");
            assertThat(fabric.tool("h1", "saquery PIR 6/1"))
                    .containsPattern("LMC:\\.+1")
                    .containsPattern("LinkWidthActive:\\.+2X");
            assertThat(fabric.tool("h1", "saquery LR").split("LinkRecord dump", -1))
                    .hasSize(1 + 8);
            assertThat(fabric.tool("h1", "saquery --src-to-dst 4:7"))
                    .containsPattern("dlid\\.+7")
                    .containsPattern("rate\\.+0x90");
            assertThat(fabric.tool("h1", "smpquery pkeys 6")).contains("0: 0xffff 0x0012 0x0000");
            assertThat(fabric.tool("h1", "smpquery sl2vl 1 2")).contains("in  3, out  2: | 0| 3| 0| 3|");

            fabric.opensm("h3", "standby", "");
            fabric.awaitLog("standby", "Entering STANDBY state", 1);
            fabric.opensm("h2", "better", "-p 9 -l 1");
            fabric.awaitLog("better", "SUBNET UP", 1);
            assertThat(fabric.tool("h1", "sminfo")).contains("sm lid 6 ", "priority 9 state 3 SMINFO_MASTER");
            assertThat(fabric.quit().required("sm.handovers").asInt()).isPositive();
        }
    }

    @Test
    void mistakesAndKilledProgramsLeaveItServing() throws Exception {
        try (ServedFabric fabric =
                        new ServedFabric(dir, "duration: 10min\nfabric: {topology: 'star:12'}\nsm: external");
                DatagramSocket stray = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            stray.send(new DatagramPacket(new byte[80], 80, InetAddress.getLoopbackAddress(), fabric.port()));
            stray.send(new DatagramPacket(new byte[288], 288, InetAddress.getLoopbackAddress(), fabric.port() + 1));
            fabric.type("{do: port-dwn, hosts: h1}");
            assertThat(fabric.attempt("h99", "ibstat").status()).isNotZero();
            assertThat(fabric.attempt("h1", "smpquery -D nodeinfo 0,1,77").status())
                    .isNotZero();
            assertThat(fabric.warnings()).contains("did you mean 'port-down'?", "SIM_HOST 'h99' is no node's name");

            // One more than there are places, all on the same port.
            for (int life = 0; life < 11; life++) {
                Process manager = fabric.opensm("h0", "life" + life, "");
                fabric.awaitLog("life" + life, "SUBNET UP", 1);
                manager.destroyForcibly().waitFor();
            }
            fabric.quit();
        }
    }

    /** Each from both ends. */
    private static Set<String> cables(Topology topology) {
        return topology.cables().stream()
                .flatMap(cable -> Stream.of(cable.a(), cable.b()))
                .map(end -> topology.describe(end) + " " + topology.describe(topology.peerOf(end)))
                .collect(Collectors.toSet());
    }

    private static Set<String> activeLinks(ServedFabric fabric) throws Exception {
        return Pattern.compile(
                        "\" *(\\w+)\" +\\d+ +(\\d+)\\[.*4X +25.78125 Gbps Active/ +LinkUp.* (\\d+)\\[ +] \"(\\w+)\"")
                .matcher(fabric.tool("h5", "iblinkinfo -l"))
                .results()
                .map(link -> "%s:%s %s:%s".formatted(link.group(1), link.group(2), link.group(4), link.group(3)))
                .collect(Collectors.toSet());
    }

    /** The ports by which a trace leaves each node, each checked to be cabled to the next. */
    private static List<String> exits(String trace, String from) {
        List<String> exits = new ArrayList<>();
        String at = from;
        for (MatchResult hop : Pattern.compile("\\[(\\d+)] -> .*}\\[(\\d+)] .*\"(\\w+)\"")
                .matcher(trace)
                .results()
                .toList()) {
            exits.add(at + ":" + hop.group(1));
            assertThat(cables(TREE)).contains("%s:%s %s:%s".formatted(at, hop.group(1), hop.group(3), hop.group(2)));
            at = hop.group(3);
        }
        return exits;
    }

    private static int lid(Topology found, String node) {
        return found.lids().get(found.defaultPort(found.node(node).id()));
    }

    private static long counter(ServedFabric fabric, String arguments, String name) throws Exception {
        return Long.parseLong(
                fabric.tool("h5", "perfquery " + arguments).replaceFirst("(?s).*" + name + ":\\.+(\\d+).*", "$1"));
    }
}
