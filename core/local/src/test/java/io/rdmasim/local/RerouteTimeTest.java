package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The defaults that a scenario's file gets make a reroute take as long as a real one. */
class RerouteTimeTest {

    /** The figures are the CPU seconds of OpenSM 3.3.23 on ibsim, from a pulled cable to SUBNET UP. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            leaf-spine:leaves=8,spines=4,hosts=18 | leaf5:19 | 0.05
            fat-tree:16                           | leaf5:9  | 0.8
            fat-tree:24                           | leaf5:13 | 4.4
            """)
    void aRerouteTakesAboutAsLongAsOpenSms(String topology, String cable, double openSm) {
        for (String timing : List.of("wire", "coarse")) {
            RunResult result = result("""
                    duration: %ss
                    fabric: {topology: '%s', timing: %s}
                    faults: [{at: 1ms, do: port-down, links: '%s'}]
                    """.formatted(4 * openSm, topology, timing, cable));
            assertThat(result.measure("sm.reroute_s")).as(timing).isBetween(openSm / 3, openSm * 3);
        }
    }

    private static RunResult result(String yaml) {
        return Shipped.run(ScenarioFile.of(new ScenarioText(yaml, null)), event -> {});
    }
}
