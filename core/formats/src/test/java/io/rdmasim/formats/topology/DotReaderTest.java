package io.rdmasim.formats.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DotReaderTest {
    private static final String AIR = """
# written for Air
graph "lab" {
  "server1" [function="host" os="generic/ubuntu2204"]
  "a" [function="leaf" memory="2048"]
  "b" [function="leaf"]
  "mgmt" [function="oob-switch"]
  "netq" [function="host"]
  "server1":"eth0" -- "mgmt":"swp1" [left_mac="44:38:39:00:00:01"]
  "netq":"eth0" -- "mgmt":"swp2"
  "a":"eth0" -- "mgmt":"swp3"
  "server1":"eth10" -- "b":"swp7"
  "server1":"eth2" -- "a":"swp7" [speed="25G"][latency="1.5us"]
  "a":"swp49" -- "b":"swp1s0";
  "b":"swp1s0" -- "a":"swp49";
}
""";

    @Test
    void functionsSayWhatANodeIsAndTheManagementNetworkIsLeftOut() {
        Read read = Read.of(AIR);
        assertThat(read.switches()).containsExactly("a", "b");
        assertThat(read.hosts()).containsExactly("server1");
        assertThat(read.cables())
                .containsExactly("server1:eth10 b:swp7", "server1:eth2 a:swp7 25Gbps 1.5us", "a:swp49 b:swp1s0");
        assertThat(read.assumed())
                .contains("left out 2 nodes (mgmt, netq)", "several cables (server1)", "no rate for 2 of 3 links")
                .doesNotContain("guessed");
    }

    @Test
    void aSwitchNamedForManagementIsLeftOutButSuchAHostStays() {
        String text =
                "graph { leaf1:eth0 -- mgmt-1:swp1; h1:eth0 -- mgmt-1:swp2; leaf1:swp1 -- h1:eth1; leaf1:swp2 -- mgmt2:eth1 }";
        Read read = Read.of(text);
        assertThat(read.cables()).containsExactly("leaf1:swp1 h1:eth1", "leaf1:swp2 mgmt2:eth1");
        assertThat(read.assumed()).contains("left out 1 node (mgmt-1)");
        assertThat(Read.of(text, "leaf1,mgmt-1").cables()).hasSize(4);
    }

    @Test
    void aSwitchsPortKeepsItsNumberAndAHostsPortsCountFromOne() {
        assertThat(Read.of(AIR).topology().cables())
                .map(cable -> cable.a().port() + " " + cable.b().port())
                .containsExactly("2 7", "1 7", "49 1");
    }

    @Test
    void joiningMakesEachPortAnAdapter() {
        Read read = Read.joined(AIR);
        assertThat(read.hosts()).containsExactly("server1/eth2", "server1/eth10");
        assertThat(read.topology().machines()).hasSize(1);
        assertThat(read.cables()).isEqualTo(Read.of(AIR).cables());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
graph { x:swp1 -- p:eth1; y:swp1 -- p:eth2; z:swp1 -- x:swp2; z:swp2 -- y:swp2 } | x y z
graph { s1:eth1 -- h1:eth0; s2:eth1 -- h2:eth0; s0:eth1 -- s1:eth2; s0:eth2 -- s2:eth2 } | s1 s2 s0
graph { {n1 n2} -- {leaf1 leaf2} -- spine1 } | leaf1 leaf2 spine1
graph { "storage-leaf1" -- "leaf1-host2"; "storage-leaf1" -- storage1 } | storage-leaf1
graph { node1 -- node0 -- node2 } | node0
""")
    void aGuessIsReported(String text, String switches) {
        Read read = Read.of(text);
        assertThat(read.switches()).containsExactly(switches.split(" ", -1));
        assertThat(read.assumed()).contains("guessed", "(" + switches.replace(" ", ", ") + ")", "fabric.switches");
    }

    @Test
    void theUsersWordReplacesTheGuess() {
        String text = "graph { {n1 leafy} -- {x1 x2} }";
        Read read = Read.of(text, "x[1-2]");
        assertThat(read.switches()).containsExactly("x1", "x2");
        assertThat(read.assumed()).doesNotContain("guessed");
        assertThatThrownBy(() -> Read.of(text, "x*,x3"))
                .hasMessageStartingWith("file: 'x3' is named as a switch, but matches no node");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
/* c */ STRICT Graph g { sw -- h; h -- sw } // d | sw:1 h:1
digraph { sw -> h; h -> sw; sw -> h } | sw:1 h:1, sw:2 h:2
graph { rankdir=LR; edge [speed=400]; subgraph s { edge [speed=10000] sw:1 -- a } sw:2:n -- b:e } | sw:1 a:1 10Gbps, sw:2 b:1 400Gbps
graph { "s" + "w":"Ethernet1/1" -- h-1:eth0 [label="100G", x=<<b>y</b>>] } | sw:Ethernet1/1 h-1:eth0 100Gbps
graph { "sw:swp1" -- "h:eth0" } | sw:swp1 h:eth0
graph { sw -- h [taillabel=3, headlabel=2, tooltip="1xHDR", label=""] } | sw:3 h:2 1xHDR
graph { a [label="Leaf Switch 1" color="red"] a:swp1 -- h } | a:swp1 h:1
""")
    void theWholeLanguageIsRead(String text, String cables) {
        assertThat(Read.of(text).cables()).containsExactly(cables.split(", ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
graph {\\n a:p1 -- b\\n a:p1 -- c } | 3: a:p1 is cabled to c:1 here, but to b:1 on line 2
graph {\\n a -- b | 2: expected a name, but found the end of the file
graph {\\n a -- "b\\n } | 2: a quote is never closed
graph {\\n a:p1 - b:p1 } | 2: a port stands alone
graph {\\n a -- b [speed=fast] } | 2: 'fast' is not a rate
graph {\\n a -- b [latency=5] } | 2: '5' needs a unit
graph {\\n a:p1 -- a:p1 } | 2: a:p1 is cabled to itself
graph {\\n \u201ca\u201d -- b } | 2: unexpected '\u201c'
graph { a -- b }\\ngraph { c } | 2: expected the end of the file
""")
    void anErrorNamesItsLine(String text, String message) {
        Read.assertRefused(text, message);
    }

    @Test
    void whatWouldBeHugeIsRefusedBeforeItIsBuilt() {
        String many =
                IntStream.range(0, 1000).mapToObj(number -> "n" + number).collect(Collectors.joining(" ", "{", "}"));
        Read.assertRefused("graph { " + many + " -- " + many + " }", "1: there are more cables than the limit");
        Read.assertRefused("graph " + "{".repeat(100_000), "1: subgraphs are nested");
    }
}
