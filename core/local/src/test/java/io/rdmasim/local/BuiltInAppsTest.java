package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** An invariant accuses the user's app, so the built-in apps must never break one, whatever the faults. */
class BuiltInAppsTest {
    private static RunResult assertBreaksNoInvariant(String yaml) {
        RunResult result = Shipped.run(ScenarioFile.of(new ScenarioText(yaml, null)), event -> {});
        assertThat(result.invariants()).as(yaml).isNotEmpty().allMatch(check -> check.violations() == 0);
        return result;
    }

    @Property(tries = 200, seed = "1", shrinking = ShrinkingMode.OFF)
    void underRandomFaults(@ForAll long seed) {
        assertBreaksNoInvariant(RandomApps.scenario(seed));
    }

    /** The host gives up while the target's REP is being lost. No receive is flushed to tell the target of that. */
    @Test
    void aTargetWithASharedReceiveQueueLetsGoOfARejectedConnection() {
        Rig rig = new Rig("""
            duration: 20s
            fabric: {topology: 'star:3'}
            apps:
              - {app: nvmeof-target, hosts: h1, srq_depth: 256}
              - {app: nvmeof-host, hosts: h2, to: h1}
            faults:
              - {do: drop, hosts: h1, packets: cm.rep}
              - {at: 1s, do: restart, hosts: h2}
            """);
        assertThat(rig.finish().count("invariants.ids_leaked")).isZero();
        assertThat(rig.cmExchange()).containsExactly("h2 REQ", "h1 REP", "h2 REJ 4");
        assertThat(rig.resources("h1")).containsEntry("cm_id", 1).doesNotContainKey("qp");
    }

    @Test
    void aTargetThatComesBackFromACrashLetsGoOfAStaleConnection() {
        RunResult result = assertBreaksNoInvariant("""
            seed: 2187
            duration: 60s
            fabric: {topology: 'star:5,ports=2'}
            apps:
              - {app: nvmeof-target, name: t0, hosts: [h4, h3], port: 5000, srq_depth: 256}
              - {app: nvmeof-host, name: n0, hosts: h0, to: [h4, h3], port: 5000, rate_iops: 1, keep_alive_tmo: 15s, reconnect_delay: 1s}
              - {app: write-bw, name: x1, hosts: h3, to: h0, port: 5001, start: 1s, size: 20000, iters: 40, tx_depth: 1}
            faults: [{do: crash, at: 1023604us, for: 20s, hosts: h3}]
            """);
        assertThat(result.count("cm.rej.10")).isPositive();
    }
}
