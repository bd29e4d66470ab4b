package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.programs.ProgramRig.Result;
import io.rdmasim.sim.event.FlowEvent;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs perftest between two hosts, with addresses swapped over TCP and with rdma_cm (-R). */
@Tag("slow")
class PerftestTest {
    private static final int ITERATIONS = 20;

    @ParameterizedTest
    @CsvSource({
        "infiniband, ib_write_bw", "roce, ib_write_bw -R",
        "roce, ib_read_bw", "infiniband, ib_read_bw -R",
        "infiniband, ib_send_bw", "roce, ib_send_bw -R"
    })
    void bandwidthIsCloseToTheLinks(String linkLayer, String command) {
        assertThat(results(linkLayer, command + " --report_gbits", 65536)[3])
                .as("average Gb/s")
                .isBetween(80.0, 100.0);
    }

    @ParameterizedTest
    @CsvSource({
        "roce, ib_write_lat", "infiniband, ib_write_lat -R",
        "infiniband, ib_read_lat", "roce, ib_read_lat -R",
        "roce, ib_send_lat", "infiniband, ib_send_lat -R"
    })
    void latencyIsAFewMicroseconds(String linkLayer, String command) {
        assertThat(results(linkLayer, command, 2)[4]).as("typical microseconds").isBetween(0.3, 6.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--tclass=106", "-R --tos=106"})
    void aStormInThePriorityOfItsTrafficClassHoldsItUp(String option) {
        Result result = ProgramRig.run(
                        PingpongTest.pair(PingpongTest.star("roce"), "rxe", "ib_read_bw -e -n 5 " + option)
                                + "faults: [{do: pause-storm, hosts: h1, priorities: 3, for: 150ms}]")
                .succeeded("server", "client");
        assertThat(result.events()).anyMatch(FlowEvent.Blocked.class::isInstance);
    }

    /** Returns the row of figures that the client prints. */
    private static double[] results(String linkLayer, String command, int bytes) {
        Result result = ProgramRig.repeatable(
                        PingpongTest.pair(PingpongTest.star(linkLayer), "rxe", command + " -n " + ITERATIONS))
                .succeeded("server", "client");
        assertThat(result.notSimulated()).isEmpty();
        List<String> rows = result.output("client")
                .lines()
                .map(String::strip)
                .filter(line -> line.matches(bytes + "\\s+" + ITERATIONS + "\\s.*"))
                .toList();
        assertThat(rows).as(result.output()).hasSize(1);
        return Stream.of(rows.get(0).split("\\s+"))
                .mapToDouble(Double::parseDouble)
                .toArray();
    }
}
