package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.Explanation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is said of failures that come from partitions, or from a manager without its link. */
class SubnetCauseTest {
    private static String report(String rest) {
        return RootCauseTest.report(RootCauseTest.explain("duration: 30s\nfabric: {topology: 'star:3'}\n" + rest));
    }

    @Test
    void ipoibIsNotAdvisedAnIndex() {
        assertThat(report("""
                sm: {partitions: [{pkey: 16, full: all}]}
                machines: [{ipoib: {mode: connected}}]
                apps: [{app: rstream, hosts: h1, to: h2, start: 1s}]
                """))
                .contains("limited members of the default partition", "{pkey: 0x7fff, full: all}")
                .doesNotContain("use the index");
    }

    @Test
    void rdmaCmIsNotAdvisedAnIndex() {
        assertThat(report("""
                apps: [{app: server, hosts: h2}, {app: client, hosts: h1, to: h2, heartbeat: 1s, qp: {timeout: 14}}]
                faults: [{at: 2s, do: sm-restart, for: 10ms, set: {partitions: [{pkey: 16, full: all}]}}]
                """)).contains("make one side a full member").doesNotContain("use the index");
    }

    @Test
    void aQueuePairThatIsConnectedByHandIsAdvisedAnIndex() {
        assertThat(RootCauseTest.report(Shipped.explain(Shipped.load("field/wrong-pkey"))))
                .contains("use the index");
    }

    /** Routing takes 6 s here, so queries also fail while a new master prepares and after the old one has handed over. */
    @ParameterizedTest
    @ValueSource(strings = {"h0", "'h0,h3'"})
    void everyFailedQueryGoesBackToTheManagersLink(String managers) {
        Explanation explanation = RootCauseTest.explain("""
                duration: 80s
                fabric: {topology: 'star:4'}
                sm: {hosts: %s, route_time: 1200ms}
                apps:
                  - {app: server, hosts: h2}
                  - {app: client, name: first, hosts: h1, to: h2, start: 2s}
                  - {app: client, name: second, hosts: h1, to: h2, start: 62100ms}
                faults: [{at: 1s, do: port-down, hosts: h0, for: 60s}]
                """.formatted(managers));
        assertThat(explanation.groups())
                .as(() -> RootCauseTest.report(explanation))
                .singleElement()
                .matches(group -> group.root().fault() == 0);
    }

    @Test
    void portUpFindsTheMasterThatSteppedDown() {
        Rig rig = Rig.star("""
                sm: {hosts: 'h0,h3'}
                faults: [{at: 1s, do: port-down, hosts: master-sm}, {at: 20s, do: port-up, hosts: master-sm}]
                """);
        rig.runUntil(21 * SECOND);
        assertThat(rig.count("sm.masters")).isEqualTo(1);
    }
}
