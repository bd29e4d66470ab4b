package io.rdmasim.formats.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.Topology;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SlurmReaderTest {
    @Test
    void aTreeHasOneCableToEachChild() {
        Read read = Read.of("""
SwitchName=top Switches=s[0-1] LinkSpeed=900   # the spine
switchname=s0 nodes=r[1-2]n[09-10],\\
  login
SwitchName=s1 Nodes="gpu[1,3]"
""");
        assertThat(read.cables())
                .containsExactly(
                        "s0:1 r1n09:1",
                        "s0:2 r1n10:1",
                        "s0:3 r2n09:1",
                        "s0:4 r2n10:1",
                        "s0:5 login:1",
                        "s1:1 gpu1:1",
                        "s1:2 gpu3:1",
                        "top:1 s0:6",
                        "top:2 s1:3");
        assertThat(read.assumed())
                .contains(
                        "one cable from a switch to each of its children", "ignored LinkSpeed", "no rate for any link");
    }

    @Test
    void scontrolListsEveryNodeAtEachLevel() {
        assertThat(Read.of("""
$ scontrol show topology
SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n1
SwitchName=top Level=1 LinkSpeed=1 Nodes=n1 Switches=s0
""").cables()).containsExactly("s0:1 n1:1", "top:1 s0:2");
    }

    @Test
    void blocksMeetAtOneSwitch() {
        Read read = Read.of("BlockName=b1 Nodes=n1\nBlockName=b2 Nodes=n2\nBlockSizes=1,2");
        assertThat(read.cables()).containsExactly("b1:1 n1:1", "b2:1 n2:1", "root:1 b1:2", "root:2 b2:2");
        assertThat(read.assumed()).contains("each block as one switch");
    }

    @Test
    void aNodeUnderSeveralSwitchesHasAnAdapterForEach() {
        assertThat(Read.joined("SwitchName=rail0 Nodes=n1\nSwitchName=rail1 Nodes=n1")
                        .cables())
                .containsExactly("rail0:1 n1/hca0:1", "rail1:1 n1/hca1:1");
    }

    @ParameterizedTest
    @ValueSource(ints = {255, 1000, 2048})
    void aSwitchThatIsTooLargeBecomesAChassisThatDoesNotBlock(int hosts) {
        Read read = Read.of("SwitchName=big Nodes=n[1-" + hosts + "]");
        Topology topology = read.topology();
        assertThat(read.hosts()).hasSize(hosts);
        assertThat(read.assumed()).contains("a chassis");
        assertThat(topology.subnets()).containsOnly(0);
        assertThat(topology.switches())
                .filteredOn(node -> node.name().startsWith("big-leaf"))
                .isNotEmpty()
                .allSatisfy(leaf -> {
                    List<Topology.PortRef> ports = topology.cabledPorts(leaf.id());
                    assertThat(2
                                    * ports.stream()
                                            .filter(port -> topology.joinsSwitches(topology.cableAt(port)))
                                            .count())
                            .isGreaterThanOrEqualTo(ports.size());
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
SwitchName=s1 Switches=s00 | 2: the switch 's00' has no line of its own; did you mean 's0'?
SwitchName=s0 Nodes=m | 2: 's0' is already defined on line 1
SwitchName=s1 Node=m | 2: unknown key 'Node'
SwitchName=s1 Nodes=a, b | 2: expected KEY=VALUE, not 'b'
SwitchName=s1 Nodes=m[1-4 | 2: the brackets of a list do not match
SwitchName=s1 Nodes=m[4-1] | 2: the range '4-1' runs backwards
SwitchName=s1 Nodes=m[1-999999999] | 2: '1-999999999' names more nodes than a subnet can have
SwitchName=s1 Nodes=m[1-999][1-999][1-999] | 2: '[1-999][1-999]' names more nodes
SwitchName=s1 Nodes=m[1-3000] | 2: s1 has more children than the 2048 ports
SwitchName=s1 Nodes=s0 | 2: 's0' is listed in Nodes, but is the switch of line 1
SwitchName=s1 Switches=s1 | 2: 's1' is its own child
SwichName=s1 Nodes=m | 2: expected a line that begins with SwitchName=
SwitchName="s1 Nodes=m" | 2: a name holds another setting
            Include more.conf | 2: a file cannot include another
""")
    void anErrorNamesItsLine(String line, String message) {
        Read.assertRefused("SwitchName=s0 Nodes=n\n" + line, message);
    }
}
