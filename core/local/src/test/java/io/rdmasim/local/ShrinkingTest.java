package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.search.Goal;
import io.rdmasim.local.search.Shrinker;
import io.rdmasim.sim.scenario.Deployment;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What is left after shrinking fails for the same reason, and has nothing that it does not need. */
class ShrinkingTest {
    /** Without its server the client stays down too, and that would take no fault. */
    @Test
    void theRootIsKeptWhereACutWouldBreakTheSameLimitInAnotherWay() {
        ScenarioFile least = shrunk("""
                duration: 10s
                fabric: {topology: 'star:4', link_layer: roce}
                apps:
                  - {app: server, hosts: h1}
                  - {app: client, hosts: h2, to: h1, start: 10ms, heartbeat: 1s, qp: {timeout: 14}, reconnect: {attempts: 1}}
                  - {app: rping, hosts: h2, to: h1, count: 3}
                faults:
                  - {at: 1s, do: latency, add: 1us, hosts: h1, for: 1s}
                  - {at: 2s, do: crash, hosts: 'h[1,3]'}
                expect: {connections.unrecovered: 0}
                """);

        assertThat(roots(least)).containsExactly("fault 0 (crash)");
        assertThat(least.scenario().apps()).extracting(Deployment::name).containsExactly("server", "client");
        assertThat(least.scenario().topology().hosts()).hasSize(2);
    }

    @Test
    void aFaultLosesATargetThatAnAppStillNeeds() {
        ScenarioFile least = shrunk("""
                duration: 5s
                fabric: {topology: 'star:2', link_layer: roce}
                apps: [{app: server, hosts: h0}, {app: client, hosts: h1, to: h0, start: 10ms, heartbeat: 1s, qp: {timeout: 14}}]
                faults: [{at: 1s, do: port-down, hosts: all}]
                expect: {wc.RETRY_EXC_ERR: 0}
                """);

        assertThat(least.scenario().faults().get(0).targets()).hasSize(1);
    }

    @Test
    void aFailureThatNeedsTwoSwitchesLosesTheOtherHostsToo() {
        ScenarioFile least = shrunk("""
                duration: 5s
                fabric: {topology: 'fat-tree:4', link_layer: roce}
                apps: [{app: write-bw, hosts: h13, to: h2, connect: manual, iters: 2, qp: {gid_index: 0}}]
                expect: {wc.RETRY_EXC_ERR: 0}
                """);

        assertThat(least.scenario().topology().hosts()).hasSize(2);
        assertThat(roots(least)).containsExactly("a GID that cannot be routed was used across a router");
    }

    @Test
    void aFaultOnASwitchMovesWithIt() {
        ScenarioFile least = shrunk("""
                duration: 5s
                fabric: {topology: 'fat-tree:4', link_layer: roce}
                apps: [{app: server, hosts: h2}, {app: client, hosts: h13, to: h2, start: 10ms, heartbeat: 1s, qp: {timeout: 14}}]
                faults: [{at: 1s, do: switch-down, switches: leaf6}]
                expect: {wc.RETRY_EXC_ERR: 0}
                """);

        assertThat(least.scenario().topology().hosts()).hasSize(2);
        assertThat(roots(least)).containsExactly("fault 0 (switch-down)");
    }

    private static ScenarioFile shrunk(String yaml) {
        ScenarioFile file = Shipped.parse(yaml);
        return Shrinker.shrink(file, Goal.of(file).orElseThrow(), smaller -> {});
    }

    private static List<String> roots(ScenarioFile file) {
        return Shipped.explain(file).groups().stream()
                .map(group -> group.root().title())
                .toList();
    }
}
