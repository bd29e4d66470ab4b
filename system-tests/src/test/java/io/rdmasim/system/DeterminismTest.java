package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.formats.yaml.Overrides;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.local.LocalRun;
import io.rdmasim.sim.observe.Detail;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeterminismTest {
    private static final String[] TIMINGS = {"wire", "coarse", "{host: 20us, switch: 3us}", "{host: 1us, switch: 1ms}"};

    @Property(tries = 60, seed = "1")
    void anyNumberOfThreadsGivesOneResult(@ForAll long seed) {
        ScenarioFile file = RandomScenario.generate(seed, TIMINGS);
        Trace single = Trace.onThreads(file, 1);
        assertThat(Trace.onThreads(file, 2)).as(file.text().yaml()).isEqualTo(single);
        assertThat(Trace.onThreads(file, 5)).as(file.text().yaml()).isEqualTo(single);
        assertThat(single.result().metrics())
                .as(file.text().yaml())
                .containsEntry("invariants.data_corrupt", 0L)
                .containsEntry("invariants.requests_leaked", 0L)
                .containsEntry("invariants.ids_leaked", 0L)
                .containsEntry("invariants.qps_mismatched", 0L);
    }

    @Property(tries = 200, seed = "2")
    @Tag("slow")
    void afterTheLastFaultEveryConnectionRecovers(@ForAll long seed) {
        String yaml = RandomScenario.generate(seed, TIMINGS).text().yaml();
        RunResult result = runToRecovery(yaml);
        if (result.count("nvme.controllers_removed") > 0) {
            // Removing its adapter deletes a host's NVMe-oF controllers, so its app has to connect them again.
            assertThat(yaml).contains("device-remove");
            yaml = yaml.replace("faults:\n", "faults:\n- {at: 9s, do: restart, hosts: h5, for: 0s}\n");
            result = runToRecovery(yaml);
        }
        assertThat(result.count("connections.up")).as(yaml).isPositive().isEqualTo(result.count("connections.wanted"));
    }

    /** It leaves out the bulk app, which does not take a broken transfer up again, and outlasts an NVMe admin command's 60 s. */
    private static RunResult runToRecovery(String yaml) {
        Setting changed =
                Overrides.apply(Overrides.apply(Yaml.parse(yaml, "random"), "apps.bulk.start=1h"), "duration=80s");
        return Trace.onThreads(ScenarioFile.of(new ScenarioText(Yaml.write(changed), null)), 1)
                .result();
    }

    /** Large enough for its rounds to be shared between threads. */
    @ParameterizedTest
    @ValueSource(strings = {"wire", "coarse", "distributed"})
    void busyRoundsGiveOneResultToo(String timing) {
        ScenarioFile file = ScenarioFile.load(
                Product.CHECKOUT.resolve("scenarios/write-bw-permutation.yaml"),
                List.of("fabric.topology=fat-tree:8", "fabric.timing=" + timing, "apps.write-bw.bytes=300KB"));
        Trace single = Trace.onThreads(file, 1);
        assertThat(single.result().count("apps.write-bw.verified_bytes")).isEqualTo(128 * 300_000);
        assertThat(Trace.onThreads(file, 3)).isEqualTo(single);
    }

    @Test
    void observingChangesNothingAndAnotherSeedDoes() {
        Path storm = Product.CHECKOUT.resolve("scenarios/small-storm.yaml");
        ScenarioFile file = ScenarioFile.load(storm, List.of());
        Trace quiet = Trace.of(file, listener -> LocalRun.run(file.scenario(), Detail.notableOnly(), 1, listener));
        Trace traced = Trace.of(
                file,
                listener -> LocalRun.run(
                        file.scenario(), new Detail(Trace.everyNode(file), Trace.everyNode(file)), 1, listener));
        assertThat(traced.observations()).isGreaterThan(quiet.observations());
        assertThat(traced.result()).isEqualTo(quiet.result());

        RunResult other =
                Trace.onThreads(ScenarioFile.load(storm, List.of("seed=2")), 1).result();
        assertThat(other.digest()).isNotEqualTo(quiet.result().digest());
        assertThat(other.measure("recovery.p50_s")).isNotEqualTo(quiet.result().measure("recovery.p50_s"));
    }
}
