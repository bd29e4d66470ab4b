package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.programs.ProgramRig.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the ibv_*_pingpong tools of rdma-core between two hosts. */
@Tag("slow")
class PingpongTest {
    /** Returns a scenario in which h0 runs the command against a server on h1. */
    static String pair(String fabric, String provider, String command) {
        ProgramRig.need(command.split(" ", -1)[0]);
        return """
                fabric: {%s}
                apps:
                  - {app: program, name: server, hosts: h1, provider: %s, command: %s}
                  - {app: program, name: client, hosts: h0, provider: %2$s, command: %3$s h1, start: 100ms}
                """.formatted(fabric, provider, command);
    }

    static String star(String linkLayer) {
        return "topology: 'star:2', link_layer: " + linkLayer;
    }

    @ParameterizedTest
    @CsvSource({
        "infiniband, rxe, ibv_rc_pingpong -c",
        "infiniband, rxe, ibv_rc_pingpong -N -e",
        "roce, hfi1, ibv_rc_pingpong -g 3",
        "roce, rxe, ibv_uc_pingpong -g 3",
        "infiniband, hfi1, ibv_uc_pingpong -e",
        "infiniband, rxe, ibv_ud_pingpong",
        "roce, hfi1, ibv_ud_pingpong -g 3 -e",
        "infiniband, hfi1, ibv_srq_pingpong -q 4",
        "roce, rxe, ibv_srq_pingpong -q 4 -g 3 -e"
    })
    void completesAndRepeats(String linkLayer, String provider, String command) {
        Result result = ProgramRig.repeatable(pair(star(linkLayer), provider, command + " -n 20 -r 8"))
                .succeeded("server", "client");
        assertThat(result.output("client")).contains("20 iters in");
        assertThat(result.notSimulated()).isEmpty();
    }

    /** The tool refills its 500 receives in mid-run. Through the ring that makes no call, and must not look like idle polling. */
    @Test
    void bothProvidersGiveTheSameRoundTrip() {
        assertThat(roundTrip("rxe")).isBetween(7.0, 12.0).isCloseTo(roundTrip("hfi1"), within(1.0));
    }

    @Test
    void usesTheAdapterThatItNames() {
        String scenario =
                pair("topology: 'rails:machines=2,rails=2,spines=0'", "rxe", "ibv_rc_pingpong -d mlx5_1 -n 20");
        ProgramRig.run(scenario + "faults: [{at: 1ms, do: port-down, hosts: h1/mlx5_0}]")
                .succeeded("server", "client");
        assertThat(ProgramRig.run(scenario + "faults: [{at: 1ms, do: loss, hosts: h1/mlx5_1, rate: 1}]")
                        .output())
                .contains("(12)");
    }

    @Test
    void anOutageThatOutlastsTheRetriesGivesStatus12AndIsNamed() {
        Result result = ProgramRig.run(outage("port-down, for: 2s"));
        assertThat(result.output()).contains("Failed status transport retry counter exceeded (12) for wr_id 2");
        Explainer explainer = new Explainer(result.scenario().topology());
        result.events().forEach(explainer);
        assertThat(String.join("\n", ExplanationReport.lines(explainer.explain(node -> true), false)))
                .contains(
                        "1 root cause",
                        "the program 'server' on h1 exited with status 1",
                        "its end on h1 was gone, and h0 had not learnt of that",
                        "with status 12, RETRY_EXC_ERR",
                        "was down from 0.102000 s by fault 0 (port-down)");
    }

    @ParameterizedTest
    @CsvSource({
        "ibv_ud_pingpong, 'drop, packets: ud.send, count: 1', nothing sends it again",
        "ibv_rc_pingpong, 'drop, packets: rc.send', an answer from h0"
    })
    void aProgramThatStillWaitsAtTheEndIsExplained(String tool, String fault, String words) {
        Result result = ProgramRig.run("duration: 400ms\n" + pair(star("infiniband"), "rxe", tool + " -n 20")
                + "faults: [{at: 0s, hosts: h1, do: " + fault + "}]");
        Explainer explainer = new Explainer(result.scenario().topology());
        result.events().forEach(explainer);

        assertThat(String.join("\n", ExplanationReport.lines(explainer.explain(node -> true), true)))
                .contains("1 root cause", "fault 0 (drop)", "unfinished at the end: 2", words);
    }

    @Test
    void aShorterOutageIsRiddenOut() {
        assertThat(ProgramRig.run(outage("loss, rate: 1, for: 200ms"))
                        .succeeded("server", "client")
                        .metric("rc.timeouts"))
                .isPositive();
    }

    private static String outage(String fault) {
        return pair(star("roce"), "rxe", "ibv_rc_pingpong -g 3 -n 300") + "faults: [{at: 102ms, hosts: h1, do: " + fault
                + "}]";
    }

    private static double roundTrip(String provider) {
        String output = ProgramRig.run(pair(star("infiniband"), provider, "ibv_rc_pingpong -s 8 -n 600"))
                .output("client");
        return Double.parseDouble(output.replaceAll("(?s).*= (\\S+) usec/iter.*", "$1"));
    }
}
