package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.programs.ProgramRig.Result;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A machine's limits and its GID table, as real programs see them. */
class MachineSettingsTest {

    private static final String ROCE = "fabric: {topology: 'star:2', link_layer: roce}\n";

    @Test
    void theLimitsAreReported() {
        ProgramRig.need("ibv_devinfo", "sh");
        assertThat(ProgramRig.run(ROCE + """
machines: [{hosts: h1, max_qp: 7, memlock: 64KiB}]
apps:
  - {app: program, name: devinfo, hosts: h1, command: ibv_devinfo -v}
  - {app: program, name: limited, hosts: h1, command: sh -c 'echo limited $(ulimit -l)'}
  - {app: program, name: free, hosts: h0, command: sh -c 'echo free $(ulimit -l)'}
""")
                        .succeeded("devinfo", "limited", "free")
                        .output())
                .containsPattern("max_qp:\\s+7\n")
                .contains("limited 64", "free unlimited");
    }

    @ParameterizedTest
    @CsvSource({
        "'memlock: 64KiB', ibv_rc_pingpong -s 65537",
        "'memlock: unlimited', ulimit -l 64; exec ibv_rc_pingpong -s 65537"
    })
    void aRegionBeyondTheLimitIsRefused(String machine, String command) {
        ProgramRig.need("ibv_rc_pingpong", "sh");
        Result result = ProgramRig.run(ROCE
                + "machines: [{%s}]\napps: [{app: program, hosts: h1, command: sh -c '%s'}]"
                        .formatted(machine, command));

        assertThat(result.output()).contains("Couldn't register MR");
        assertThat(rootsOf(result)).containsExactly("memlock");
    }

    @Test
    void aQueuePairBeyondTheLimitIsRefused() {
        ProgramRig.need("ibv_rc_pingpong");
        Result result = ProgramRig.run(ROCE + """
machines: [{max_qp: 1}]
apps:
  - {app: program, name: first, hosts: h1, command: ibv_rc_pingpong -g 3}
  - {app: program, name: second, hosts: h1, start: 1s, command: ibv_rc_pingpong -g 3}
""");

        assertThat(result.output("second")).contains("Couldn't create QP");
        assertThat(rootsOf(result)).containsExactly("qp-limit");
    }

    @Test
    void aProgramHearsOfAMoveAndFindsTheGidAtItsNewIndex() {
        ProgramRig.need("ibv_asyncwatch", "ibv_devinfo", "ibv_rc_pingpong");
        Result result = ProgramRig.run(ROCE + """
apps:
  - {app: program, name: watch, hosts: h1, command: ibv_asyncwatch}
  - {app: program, name: devinfo, hosts: h1, start: 2s, command: ibv_devinfo -v}
  - {app: program, name: server, hosts: h0, command: ibv_rc_pingpong -g 3 -n 5}
  - {app: program, name: client, hosts: h1, start: 2s, command: ibv_rc_pingpong -g 4 -n 5 h0}
faults: [{at: 1s, do: gid-change, hosts: h1}]
""").succeeded("devinfo", "server", "client");

        assertThat(result.output("watch")).contains("IBV_EVENT_GID_CHANGE (18), port 1");
        assertThat(result.output("devinfo"))
                .containsPattern("GID\\[ +4]:\\s+::ffff:10.0.0.\\d+, RoCE v2")
                .doesNotContainPattern("GID\\[ +3]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h0", "h1"})
    void aProgramWithTheOldIndexFailsForThat(String host) {
        ProgramRig.need("ibv_rc_pingpong");
        Result result = ProgramRig.run(ROCE + """
apps:
  - {app: program, name: server, hosts: h0, command: ibv_rc_pingpong -g 3 -n 5}
  - {app: program, name: client, hosts: h1, start: 2s, command: ibv_rc_pingpong -g 3 -n 5 h0}
faults: [{at: 1s, do: gid-change, hosts: %s}]
""".formatted(host));

        assertThat(result.output()).contains("Failed to modify QP to RTR");
        assertThat(rootsOf(result)).startsWith("fault");
    }

    private static List<String> rootsOf(Result result) {
        Explainer explainer = new Explainer(result.scenario().topology());
        result.events().forEach(explainer);
        return explainer.explain(node -> true).groups().stream()
                .map(group -> group.root().kind())
                .toList();
    }
}
