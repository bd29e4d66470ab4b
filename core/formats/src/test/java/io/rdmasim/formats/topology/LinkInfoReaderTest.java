package io.rdmasim.formats.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.scenario.Selectors;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkInfoReaderTest {
    private static final String SWITCH = """
Switch: 0x0000000000000100 MF0;ib1:MQM8700/U1:
           1    1[  ] ==( 4X        53.125 Gbps Active/  LinkUp)==>       2    1[  ] "n1 mlx5_0" ( )
           1    2[  ] ==( 1X  10.0 Gbps (FDR10) Active/  LinkUp) (HOQ:18 VL_Stall:7)==>       3    1[  ] "n1 mlx5_1" (Could be 4X )
           1    3[  ] ==(                Down/ Polling)==>             [  ] "" ( )
""";
    private static final String ADAPTERS = """
CA: n1 mlx5_0:
      0x0000000000000028      2    1[  ] ==( 4X        53.125 Gbps Active/  LinkUp)==>       1    1[  ] "MF0;ib1:MQM8700/U1" ( )
CA: n1 mlx5_1:
      0x0000000000000029      3    1[  ] ==( 1X  10.0 Gbps (FDR10) Active/  LinkUp)==>       1    2[  ] "MF0;ib1:MQM8700/U1" (Could be 4X )
""";
    private static final String LINES = """
0x0000000000000100 "            ib1"      1    1[  ] ==( 4X        53.125 Gbps Active/  LinkUp)==>  0x0000000000000028      2    1[  ] "n1 mlx5_0" ( )
0x0000000000000100 "            ib1"      1    2[  ] ==( 1X  10.0 Gbps (FDR10) Active/  LinkUp)==>  0x0000000000000029      3    1[  ] "n1 mlx5_1" (Could be 4X )
0x0000000000000100 "            ib1"      1    3[  ] ==(                Down/ Polling)==>             [  ] "" ( )
""";

    @ParameterizedTest
    @ValueSource(strings = {"$ iblinkinfo\n" + SWITCH + ADAPTERS, SWITCH + ADAPTERS + SWITCH + ADAPTERS, SWITCH, LINES})
    void everyFormGivesTheSameFabric(String text) {
        Read read = Read.joined(text);
        assertThat(read.cables()).containsExactly("ib1:1 n1/mlx5_0:1 4xHDR", "ib1:2 n1/mlx5_1:1 1xFDR10");
        assertThat(read.topology().switches())
                .singleElement()
                .extracting(Topology.NodeSpec::portCount)
                .isEqualTo(3);
        assertThat(read.topology().lids().values()).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(read.file().belowCapability())
                .containsExactly(read.topology().cables().get(1));
    }

    @Test
    void aRoleThatNoHeadingGivesIsReportedAndCanBeStated() {
        assertThat(Read.of(SWITCH + ADAPTERS).assumed()).doesNotContain("switch");
        assertThat(Read.of(LINES).assumed()).contains("makes 1 switch (ib1)");
        String oneLine = LINES.lines().findFirst().orElseThrow();
        assertThat(Read.of(oneLine).switches()).isEmpty();
        assertThat(Read.of(oneLine, "ib*").switches()).containsExactly("ib1");
    }

    @Test
    void adaptersWithOneNameAndNoLidAreToldApartByWhereTheirCablesGo() {
        String text = (SWITCH + ADAPTERS).replaceAll("n1 mlx5_\\d", "MT4123").replaceAll("\\d(    \\d\\[)", "0$1");
        Topology topology = Read.of(text).topology();
        assertThat(topology.cables()).map(cable -> topology.portGuid(cable.b())).containsExactly(0x28L, 0x29L);
    }

    @Test
    void aPortsGuidSelectsItsOwnAdapter() {
        Selectors selectors = new Selectors(Read.of(LINES).topology(), Map.of());
        assertThat(selectors.hosts(Setting.of("test", "hosts", "0x28")))
                .map(Topology.NodeSpec::name)
                .containsExactly("n1_mlx5_0");
    }

    @Test
    void anErrorNamesItsLine() {
        Read.assertRefused(
                SWITCH.replace("\"n1 mlx5_1\"", "\n\"n1 mlx5_1\""), "3: expected a whole line of iblinkinfo");
        Read.assertRefused(
                SWITCH + ADAPTERS.replace("CA: n1 mlx5_0:\n", ""), "5: a port has no Switch or CA line above it");
    }
}
