package io.rdmasim.formats.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.fabric.Topology;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologyTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            star:5                                 | 1   | 5    | 5
            fat-tree:4                             | 20  | 16   | 48
            fat-tree:16                            | 320 | 1024 | 3072
            leaf-spine:leaves=4,spines=2,hosts=3   | 6   | 12   | 20
            ring:5                                 | 5   | 5    | 10
            torus:4x3x2,hosts=2                    | 24  | 48   | 120
            dragonfly:groups=9,switches=4,hosts=2  | 36  | 72   | 162
            """)
    void generators(String formula, int switches, int hosts, int links) {
        Topology topology = TopologySpec.generate(formula);
        assertThat(List.of(
                        topology.switches().size(),
                        topology.hosts().size(),
                        topology.cables().size()))
                .containsExactly(switches, hosts, links);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fat-tree:5                   | even number
            fattree:4                    | did you mean 'fat-tree'?
            star:255                     | from 1 to 254
            torus:4xx4                   | a size of a torus needs a number
            torus:999x999x999x999        | a subnet has 49151
            dragonfly:groups=9,hosts=2   | needs switches=N
            leaf-spine:leaves=2,hosts=2  | needs spines=N
            leaf-spine:leaves=250,spines=2,hosts=250 | a subnet has 49151
            """)
    void badFormulas(String formula, String cause) {
        assertThatThrownBy(() -> TopologySpec.generate(formula)).hasMessageContaining(cause);
    }

    @Test
    void readsRealOutputWithTwoPortAdapters() throws IOException {
        try (InputStream in = getClass().getResourceAsStream("/ibnetdiscover.txt")) {
            Topology topology = IbnetdiscoverReader.read(new String(in.readAllBytes(), UTF_8), "dump");
            assertThat(List.of(
                            topology.switches().size(),
                            topology.hosts().size(),
                            topology.cables().size(),
                            topology.lidsNeeded()))
                    .containsExactly(6, 16, 48, 38);
            Topology.PortRef second =
                    new Topology.PortRef(topology.node("node00016").id(), 2);
            assertThat(topology.portGuid(second)).isEqualTo(0x0002c90300000102L);
            assertThat(topology.describe(topology.peerOf(second))).isEqualTo("leaf02:8");
            assertThat(topology.cableAt(second).rate()).hasToString("4xEDR");
        }
    }

    @Test
    void namesAreAsShortAsTheyCanBeAndStillDiffer() {
        assertThat(NodeNames.of(
                        List.of("n1 mlx4_0", "n2 HCA-1", "n2 HCA-2", "MF0;ib5:SX6036/U1", "same", "same"),
                        List.of(1L, 2L, 3L, 4L, 5L, 6L)))
                .containsExactly("n1", "n2_HCA-1", "n2_HCA-2", "ib5", "same_0000000000000005", "same_0000000000000006");
    }

    /** Each is line 5 of a file that is otherwise good. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [2] "ghost"[1] | the peer "ghost" is not defined
            [2] "a"[1]     | a:1 is cabled to sw:2 here, but to sw:1 on line 4
            [9] "b"[1]     | "sw" has ports 1 to 4, not 9
            [2] b          | expected a port line
            """)
    void aBadCableIsNamedWithItsLine(String line, String cause) {
        String text = "Ca 1 \"a\"\nCa 1 \"b\"\nSwitch 4 \"sw\"\n[1] \"a\"[1]\n" + line;
        assertThatThrownBy(() -> IbnetdiscoverReader.read(text, "dump"))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith("dump:5: ")
                .hasMessageContaining(cause);
    }
}
