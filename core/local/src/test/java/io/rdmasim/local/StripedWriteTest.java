package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.sim.rig.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StripedWriteTest {

    private static final String STRIPED = """
duration: 10s
fabric: {topology: 'rails:machines=2,rails=3'}
apps: [{app: striped-write, hosts: h0, to: h1, size: 5001, interval: 500ms, qp: {timeout: 14}}]
""";

    @ParameterizedTest
    @CsvSource({
        "'rails:machines=2,rails=3', h0, h1, 3, 1",
        "star:2, h0, h1, 1, 1",
        "'rails:machines=2,rails=2', all, all, 2, 2"
    })
    void everySliceArrivesAndIsChecked(String topology, String hosts, String to, long rails, long clients) {
        FileRig rig = new FileRig(
                Shipped.parse(STRIPED, "fabric.topology=" + topology, "apps.0.hosts=" + hosts, "apps.0.to=" + to));
        Result result = rig.finish();

        assertThat(result.count("connections.up")).isEqualTo(rails * clients);
        assertThat(result.count("apps.striped-write.ops")).isEqualTo(20 * clients);
        assertThat(result.count("apps.striped-write.verified_bytes")).isEqualTo(20 * clients * rails * 5001);
        assertThat(rig.failures()).isEmpty();
    }

    @Test
    void aBatchThatStillWaitsAtTheEndIsTracedToTheDeadQueuePair() {
        assertThat(Shipped.explain(Shipped.load("field/dead-qp-reused", "duration=45s"))
                        .groups()
                        .get(0))
                .matches(group ->
                        group.root().kind().equals("posted-in-error") && group.count(Failure.Symptom.UNFINISHED) == 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "port-down, hosts: h1/mlx5_1",
                "device-remove, hosts: h0/mlx5_1",
                "switch-down, switches: leaf1",
                "restart, hosts: h1"
            })
    void noBatchIsLostToAnOutage(String fault) {
        FileRig rig = new FileRig(STRIPED + "faults: [{at: 1200ms, for: 2s, do: %s}]".formatted(fault));
        Result result = rig.finish();

        assertThat(result.count("apps.striped-write.errors")).isZero();
        assertThat(result.count("apps.striped-write.ops")).isGreaterThan(fault.startsWith("restart") ? 14 : 18);
        assertThat(result.count("connections.up")).isEqualTo(3);
        assertThat(rig.failures()).allMatch(failure -> failure.cause().root().fault() == 0);
    }
}
