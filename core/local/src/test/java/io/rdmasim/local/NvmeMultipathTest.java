package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.ConnectionEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** NVMe-oF between machines with several adapters, and what {@code explain} makes of slow storage. */
class NvmeMultipathTest {

    private static final String TWO_FABRICS = """
duration: 1s
fabric: {topology: 'rails:machines=2,rails=2,spines=0'}
apps:
  - {app: nvmeof-target, hosts: h1}
  - {app: nvmeof-host, hosts: h0, to: h1}
""";

    private static final String SLOW_STORAGE = """
duration: 3s
fabric: {topology: 'star:3'}
apps:
  - {app: nvmeof-target, hosts: h1, io_time: 2s}
  - {app: nvmeof-host, hosts: h2, to: h1, iodepth: 4}
""";

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void hostsRideOutTheRebootOfEachLeaf(String layer) {
        ScenarioFile file = Shipped.load("nvmeof-two-fabrics", "fabric.link_layer=" + layer);
        Explainer explainer = new Explainer(file.scenario().topology());

        assertThat(Shipped.run(file, explainer).verdicts()).hasSize(3).allMatch(Expectation.Verdict::passed);
        assertThat(explainer.explain(node -> true).groups())
                .extracting(group -> group.root().fault())
                .containsExactlyInAnyOrder(0, 1);
    }

    @Test
    void aHostWithOnePathWaitsForItsLeaf() {
        RunResult result = Shipped.result("nvmeof-two-fabrics", "apps.nvmeof-host.adapter=mlx5_0", "duration=70s");

        assertThat(result.metrics().get("connections.up")).isEqualTo(3L);
        assertThat(result.metrics().get("nvme.io_stall.max_s").doubleValue()).isGreaterThan(40);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "rails=2,spines=0; h0; h1; h0/mlx5_0 h1/mlx5_0, h0/mlx5_1 h1/mlx5_1",
                "rails=2,spines=0; h0; h1/mlx5_1; h0/mlx5_1 h1/mlx5_1",
                "rails=2,spines=0; h0/mlx5_1; h1; h0/mlx5_1 h1/mlx5_1",
                "rails=2,spines=1; h0; h1/mlx5_1; h0/mlx5_0 h1/mlx5_1, h0/mlx5_1 h1/mlx5_1",
                "rails=4,spines=1; h0/mlx5_[0-1]; h1/mlx5_[2-3]; h0/mlx5_0 h1/mlx5_2, h0/mlx5_1 h1/mlx5_3"
            })
    void eachAdapterTakesAPathThatCablesAllow(String rails, String host, String target, String paths) {
        FileRig rig = new FileRig(Shipped.parse(
                TWO_FABRICS,
                "fabric.link_layer=roce",
                "fabric.topology=rails:machines=2," + rails,
                "apps.0.hosts='" + target + "'",
                "apps.1.hosts='" + host + "'"));
        rig.finish();

        assertThat(rig.events()
                        .filter(ConnectionEvent.Established.class::isInstance)
                        .map(up -> rig.topology().node(up.node()).name() + " "
                                + rig.topology().node(Address.node(up.peer())).name()))
                .containsExactly(paths.split(", "));
        assertThat(rig.failures()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"numa, 0, 0", "round-robin, 45, 55"})
    void thePolicyDecidesHowMuchIoTheSecondPathCarries(String policy, int least, int most) {
        FileRig rig = new FileRig(Shipped.parse(TWO_FABRICS, "apps.1.iopolicy=" + policy, "apps.1.rw=randread"));
        rig.runUntil(100 * MILLISECOND);
        int setUp = rig.rcSentBy("h1/mlx5_1").size();
        long before = rig.count("apps.nvmeof-host.ops");
        rig.finish();

        // A read takes three packets of the target: the command's ACK, the data and the response.
        int reads = (rig.rcSentBy("h1/mlx5_1").size() - setUp) / 3;
        assertThat(100L * reads / (rig.count("apps.nvmeof-host.ops") - before)).isBetween((long) least, (long) most);
    }

    @ParameterizedTest
    @CsvSource({"h0/mlx5_0, 1", "h1/mlx5_0, 0"})
    void removingOneAdapterLeavesTheOtherPath(String adapter, long removed) {
        RunResult result =
                FileRig.result(TWO_FABRICS + "faults: [{at: 200ms, do: device-remove, hosts: %s}]".formatted(adapter));

        assertThat(result.metrics())
                .containsEntry("nvme.controllers_removed", removed)
                .containsEntry("nvme.io_errors", 0L)
                .containsEntry("connections.up", 1L);
        assertThat(result.metrics().get("apps.nvmeof-host.ops").longValue()).isGreaterThan(90);
    }

    @ParameterizedTest
    @ValueSource(strings = {"150ms", "2s", "20s"})
    void aRunMayEndDuringASlowIo(String ioTime) {
        FileRig rig = new FileRig(Shipped.parse(SLOW_STORAGE, "apps.0.io_time=" + ioTime));

        assertThat(rig.finish().count("apps.nvmeof-host.unfinished")).isZero();
        assertThat(rig.failures()).isEmpty();
    }

    @Test
    void storageThatIsSlowerThanTheIoTimeoutIsTheCause() {
        assertThat(Shipped.explain(SLOW_STORAGE, "apps.0.io_time=40s", "duration=50s")
                        .groups())
                .extracting(group -> group.root().kind())
                .containsExactly("slow-storage");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pause", "crash", "port-down"})
    void anIoThatIsOverdueOnSlowStorageIsUnfinished(String fault) {
        FileRig rig = new FileRig(SLOW_STORAGE + "faults: [{at: 1s, do: %s, hosts: h1, for: 1h}]".formatted(fault));

        assertThat(rig.finish().count("apps.nvmeof-host.unfinished")).isEqualTo(1);
        assertThat(rig.failures())
                .anyMatch(failure -> failure.symptom() == Failure.Symptom.UNFINISHED)
                .allMatch(failure -> failure.cause().root().fault() == 0);
    }
}
