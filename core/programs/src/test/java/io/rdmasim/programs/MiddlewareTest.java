package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs qperf, libfabric's fi_pingpong and ucx_perftest between two hosts. Each finds its peer over TCP. */
@Tag("slow")
class MiddlewareTest {
    /** A test of qperf lasts at least a second, so its links are slow and long enough to carry little in that time. */
    private static final String SLOW_LINKS = "rate: 20Mb/s, timing: {host: 2ms}";

    /** qperf gives no GID, so on RoCE it works only through rdma_cm, as on real adapters. */
    @ParameterizedTest
    @CsvSource({"infiniband, 0", "infiniband, 1", "roce, 1"})
    void qperfMeasuresTheLinks(String linkLayer, int cm) {
        ProgramRig.need("qperf");
        String output = between(
                        linkLayer + ", " + SLOW_LINKS,
                        "qperf",
                        "qperf h1 --time 1 --use_cm " + cm + " rc_bw rc_lat quit",
                        "")
                .output("client");

        assertThat(number(output, "bw += +([\\d.]+) MB/sec")).isBetween(2.3, 2.5);
        assertThat(number(output, "latency += +([\\d.]+) ms")).isBetween(4.0, 4.2);
    }

    /** The server's message comes as urgent data, with SIGURG. */
    @Test
    void qperfHearsWhyItsServerFailed() {
        ProgramRig.need("qperf");
        ProgramRig.Result result = ProgramRig.run(scenario("roce", "qperf", "qperf h1 rc_bw", ""));

        assertThat(result.output("client")).contains("server: failed to modify QP to RTR: Invalid argument");
        assertThat(result.metric("apps.client.failed")).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void fiPingpongChecksItsDataOnTheVerbsProvider(String linkLayer) {
        ProgramRig.need("fi_pingpong");
        String command = "fi_pingpong -p verbs -e msg -I 5 -S 16384 -c";
        ProgramRig.Result result = between(linkLayer, command, command + " h1", "");

        assertThat(result.output("client")).containsPattern("16k +5 +=5 +160k");
        assertThat(result.metric("cm.rtu")).isOne();
    }

    @ParameterizedTest
    @CsvSource({"infiniband, rc", "infiniband, ud", "roce, rc", "roce, ud"})
    void ucxPerftestExchangesTaggedMessages(String linkLayer, String transport) {
        ProgramRig.need("ucx_perftest");
        ProgramRig.Result result = between(
                linkLayer,
                "ucx_perftest -c 0",
                "ucx_perftest h1 -c 0 -t tag_lat -n 10 -w 2 -f",
                "UCX_TLS: " + transport);

        assertThat(result.output()).doesNotContain("WARN", "ERROR");
        assertThat(number(result.output("client"), "(?m)^ +10 +([\\d.]+)"))
                .as("the median in microseconds")
                .isBetween(1.0, 10.0);
    }

    private static ProgramRig.Result between(String linkLayer, String server, String client, String environment) {
        ProgramRig.Result result = ProgramRig.repeatable(scenario(linkLayer, server, client, environment))
                .succeeded("server", "client");
        assertThat(result.notSimulated()).isEmpty();
        return result;
    }

    private static String scenario(String linkLayer, String server, String client, String environment) {
        return """
                fabric: {topology: 'star:3', link_layer: %1$s}
                apps:
                  - {app: program, name: server, hosts: h1, command: %2$s, env: {%4$s}}
                  - {app: program, name: client, hosts: h2, start: 1s, command: %3$s, env: {%4$s}}
                """.formatted(linkLayer, server, client, environment);
    }

    private static double number(String output, String pattern) {
        Matcher matcher = Pattern.compile(pattern).matcher(output);
        assertThat(matcher.find()).as("%s in%n%s", pattern, output).isTrue();
        return Double.parseDouble(matcher.group(1));
    }
}
