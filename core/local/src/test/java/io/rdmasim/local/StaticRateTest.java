package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.api.Time;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A path's rate paces its sender, so that a slow link does not hold up the traffic of healthy hosts. */
class StaticRateTest {
    private static final String SLOW_HOST = """
            duration: 3s
            fabric: {topology: "leaf-spine:leaves=2,spines=1,hosts=3", rate: 4xEDR}
            apps:
              - {app: %s, name: slow, bytes: 20MB, start: 2s}
              - {app: write-bw, name: victim, hosts: h2, to: h4, bytes: 10MB, start: 2001ms}
            faults:
              - {at: 10ms, do: port-down, hosts: h3, for: 10ms, set: {rate: 1xEDR}}
            """;

    /** The passive side learns the rate from the REQ, and paces its READ responses by it. */
    @ParameterizedTest
    @ValueSource(strings = {"write-bw, hosts: h1, to: h3", "read-bw, hosts: h3, to: h1"})
    void aConnectionToASlowHostLeavesTheRestOfTheLinkToOthers(String flow) {
        RunResult result = Rig.result(SLOW_HOST.formatted(flow));

        assertThat(gbps(result, "slow")).isBetween(24.0, 25.0);
        assertThat(gbps(result, "victim")).isBetween(72.0, 75.0);
    }

    @Test
    void aQueuePairThatIsJoinedByHandIsNotPaced() {
        RunResult result = Rig.result(SLOW_HOST.formatted("write-bw, hosts: h1, to: h3, connect: manual"));

        assertThat(gbps(result, "victim")).isBetween(24.0, 27.0);
    }

    @Test
    void anAppMayChooseAStaticRate() {
        Rig rig = Rig.star("");
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> {
            if (step.mask().contains(QpAttr.AV)) {
                step.path(step.path().withStaticRate(10));
            }
        });
        a.post(a.write(1, b, 0, 100 * Peer.MTU));
        rig.run(MILLISECOND);

        List<Rig.Sent> sent = rig.rcSentBy("h1");
        long bytes = sent.stream()
                .limit(99)
                .mapToLong(each -> each.packet().wireLength())
                .sum();
        assertThat(bytes
                        * 8e-9
                        / Time.toSeconds(sent.get(99).time() - sent.get(0).time()))
                .isCloseTo(10, within(0.01));
        assertThat(a.qp.query().path().staticRate()).isEqualTo(10);
    }

    private static double gbps(RunResult result, String app) {
        return result.measure("apps." + app + ".bytes_per_s") * 8e-9;
    }
}
