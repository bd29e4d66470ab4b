package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.ConnectionFilter;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.formats.scenario.ScenarioFile;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Failures that come from a manager, the topology or a timer, each with every root that it has. */
class StateCausesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            cold-manager-crash    | fault 0 (crash); the subnet was not up yet | ROUTE_ERROR with status -110
            cross-rail-roce       | the topology has parts that no cable joins | ibv_modify_qp of QP 0x11 failed with ETIMEDOUT
            dreq-never-arrived    | fault 0 (switch-down)                      | its rc.send was dropped at h3 port 1 (link_down)
            ipoib-connect-timeout | IPoIB was not up yet                       | after 500 ms, while it waited for the peer's address
            ipoib-no-manager      | fault 0 (port-down)                        | was outside IPoIB's broadcast group
            no-subnet-manager     | fault 0 (sm-restart)                       | the port of h2 was still in Initialize
            slow-accept           | a server was slow to accept                | busy accepting others
            two-masters           | fault 1 (drop)                             | held in Initialize, while h0 and h3 were each master
            """)
    void aCaseHasItsRoots(String name, String roots, String words) throws URISyntaxException {
        Explanation explanation = Shipped.explain(load(name));

        assertThat(titles(explanation)).as(() -> Shipped.report(explanation)).containsExactly(roots.split("; ", -1));
        assertThat(Shipped.report(explanation)).contains(words);
    }

    @Test
    void aDreqThatWasDroppedExplainsNothingAtItsReceiver() throws URISyntaxException {
        assertThat(Shipped.report(Shipped.explain(load("dreq-never-arrived"))))
                .contains("h3 lost connection 0")
                .doesNotContain("DREQ");
    }

    @Test
    void theTargetsEinvalAndEveryFailedAttemptGoBackToTheAddressQueue() {
        Explanation explanation = Shipped.explain(Shipped.load("incidents/nvmeof-einval"));

        assertThat(explanation.groups())
                .filteredOn(group -> group.count(Symptom.FAILED_ATTEMPT)
                                + group.count(Symptom.APP_ERROR)
                                + group.count(Symptom.FINDING)
                        > 0)
                .singleElement()
                .matches(group -> group.root().kind().equals("address-queue") && group.count(Symptom.FINDING) > 0);
        assertThat(Shipped.report(explanation)).doesNotContain("unknown", "slow to accept");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            do: restart, hosts: 'h[1-2]', rolling: {gap: 3s}        | restart of h1 at 1.000 s; restart of h2 at 6.000 s
            do: port-down, hosts: h2, every: 6s, times: 2           | port-down of h2 at 1.000 s; port-down of h2 at 7.000 s
            do: loss, rate: 1, hosts: 'h[1-2]', rolling: {gap: 3s}  | loss of h1 at 1.000 s; loss of h2 at 6.000 s
            do: restart, hosts: 'h[1-2]'                            | restart
            """)
    void eachStepOfAFaultIsARoot(String fault, String steps) {
        assertThat(titles(Shipped.explain(twoServers(fault))))
                .containsExactlyInAnyOrderElementsOf(Stream.of(steps.split("; ", -1))
                        .map(step -> "fault 0 (" + step + ")")
                        .toList());
    }

    @Test
    void oneConnectionHasOnlyItsOwnRoots() {
        ScenarioFile file = Shipped.parse(twoServers("do: restart, hosts: 'h[1-2]', rolling: {gap: 3s}"));
        Explainer explainer = new Explainer(file.scenario().topology());
        ConnectionFilter second = new ConnectionFilter(3, 1, 1);
        Shipped.run(file, explainer.andThen(second::learn));

        assertThat(titles(explainer.explainEvents(second))).containsExactly("fault 0 (restart of h2 at 6.000 s)");
    }

    private static String twoServers(String fault) {
        return """
                duration: 15s
                fabric: {topology: 'star:4', link_layer: roce, link_training: 10ms}
                apps:
                  - {app: server, hosts: 'h[1-2]'}
                  - {app: client, hosts: h3, to: 'h[1-2]', start: 10ms, heartbeat: 200ms, qp: {timeout: 14}}
                faults: [{at: 1s, for: 2s, %s}]
                """.formatted(fault);
    }

    private static ScenarioFile load(String name) throws URISyntaxException {
        return ScenarioFile.load(
                Path.of(StateCausesTest.class
                        .getResource("/causes/" + name + ".yaml")
                        .toURI()),
                List.of());
    }

    private static List<String> titles(Explanation explanation) {
        return explanation.groups().stream().map(group -> group.root().title()).toList();
    }
}
