package io.rdmasim.example;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Time;
import io.rdmasim.testing.TestFabric;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeeperTest {
    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void comesBackAfterItsServerCrashes(String linkLayer) {
        TestFabric fabric = TestFabric.of("fabric: {topology: 'star:3', link_layer: " + linkLayer + "}");
        fabric.start("h1", Holder::new);
        fabric.start("h2", process -> new Keeper(process, new Keeper.Settings("h1", SECOND, SECOND)));
        fabric.inject("{at: 5s, do: crash, hosts: h1, for: 2s}");
        fabric.run(60 * SECOND);

        assertThat(fabric.output("h2")).startsWith("lost h1: COMPLETION_ERROR");
        assertThat(fabric.metric("connections.up")).isEqualTo(1);
        assertThat(fabric.resources("h2")).containsEntry("qp", 1);
    }

    @Test
    void withoutProbesItNeverLearnsOfTheCrash() {
        TestFabric fabric = TestFabric.of("fabric: {topology: 'star:3'}");
        fabric.start("h1", Holder::new);
        Supplier<Keeper> keeper =
                fabric.start("h2", process -> new Keeper(process, new Keeper.Settings("h1", SECOND, 0)));
        fabric.inject("{at: 5s, do: crash, hosts: h1, for: 2s}");
        fabric.run(60 * SECOND);

        assertThat(keeper.get().isConnected()).isTrue();
        assertThat(fabric.metric("connections.half_open")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void everyClientOfTheScenarioRecovers(int seed) {
        TestFabric fabric = TestFabric.load(Path.of("scenario.yaml"), "seed=" + seed);
        fabric.run(Time.NEVER);

        assertThat(fabric.metric("connections.never_lost")).isZero();
        assertThat(fabric.metric("connections.up")).isEqualTo(14);
    }
}
