package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.analysis.explain.Remedy;
import io.rdmasim.formats.scenario.ScenarioFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FieldCaseTest {
    /** A fault is the root only where the report begins with one. */
    @ParameterizedTest
    @CsvSource({
        "power-loss-stale,      fault,          stale-connection, answered REJ 10",
        "listener-late,         fault,          no-listener,      failed in step",
        "fan-in-backlog,        backlog-full,   cm.timeout,       its backlog was full",
        "path-query-storm,      sa-overloaded,  rdma_cm.error,    ROUTE_ERROR with status -110",
        "flap-outlasts-retries, fault,          link-down,        'status 12, RETRY_EXC_ERR'",
        "rnr-timer-cliff,       rnr-timer,      rc.stall,         min_rnr_timer 0 means 655 ms",
        "mtu-mismatch,          mtu-mismatch,   refused,          REM_INV_REQ_ERR",
        "lossy-class,           lossy-class,    dropped,          traffic class 0 (DSCP 0) is in priority 0",
        "pause-storm,           fault,          pause-storm,      leaf0:3 kept spine0:1 paused",
        "wrong-pkey,            wrong-pkey,     dropped,          bad_pkey",
        "wrong-gid-index,       unroutable-gid, dropped,          not_routable",
        "rails-do-not-meet,     not-connected,  collective.failed, ibv_modify_qp",
        "srq-drained,           srq-drained,    connection.failed, on its shared queue"
    })
    void eachFailsForItsReasonAndItsRemedyWorks(String name, String root, String mechanism, String words) {
        Explanation explanation = failsAsExpected(Shipped.load("field/" + name));
        assertThat(explanation.groups()).singleElement().satisfies(group -> {
            assertThat(group.root().kind()).isEqualTo(root);
            assertThat(group.mechanisms()).contains(mechanism);
            assertThat(group.remedies()).isNotEmpty();
        });
        assertThat(Shipped.report(explanation)).contains(words);
        assertThat(Shipped.result("field/" + name + "-fixed").verdicts())
                .isNotEmpty()
                .allMatch(Expectation.Verdict::passed);
    }

    /** The flap is one root. The timeouts after it have another, which is the app's use of the dead queue pair. */
    @ParameterizedTest
    @ValueSource(strings = {"roce", "infiniband"})
    void aDeadQueuePairCostsMoreThanTheOutage(String layer) {
        Explanation explanation = failsAsExpected(Shipped.load("field/dead-qp-reused", "fabric.link_layer=" + layer));
        assertThat(explanation.groups())
                .extracting(group -> group.root().kind())
                .containsExactly("posted-in-error", "fault");
        assertThat(explanation.groups().get(0).count(Failure.Symptom.APP_ERROR)).isBetween(3L, 4L);
        assertThat(Shipped.report(explanation)).contains("had entered it by fault 0 (port-down)", "make a new one");
        assertThat(Shipped.result("field/dead-qp-reused-fixed", "fabric.link_layer=" + layer)
                        .verdicts())
                .isNotEmpty()
                .allMatch(Expectation.Verdict::passed);
    }

    /** The flap ends the old queue pairs, and no timeout would save them. The move keeps the job from making new ones. */
    @Test
    void aJobWithAFixedGidIndexNeverReconnects() {
        Explanation explanation = failsAsExpected(Shipped.load("field/gid-moves"));
        assertThat(explanation.groups())
                .extracting(group -> group.root().summary())
                .containsExactly("gid-change", "port-down");
        assertThat(explanation.groups())
                .flatExtracting(Explanation.Group::remedies)
                .containsExactly(Remedy.FIND_GID.text());
        assertThat(Shipped.report(explanation)).contains("on h1/mlx5_1, the RoCE v2 GID of index 3 moved to index 4");
        assertThat(Shipped.result("field/gid-moves-fixed").verdicts())
                .isNotEmpty()
                .allMatch(Expectation.Verdict::passed);
    }

    @Test
    void attemptsWithJitterAreNotCalledInStep() {
        assertThat(Shipped.report(Shipped.explain(Shipped.load("field/listener-late-fixed"))))
                .contains("nobody listened")
                .doesNotContain("in step");
    }

    @ParameterizedTest
    @CsvSource({"rxe-unknown-wr-id, ring-layout-mismatch", "rstream-stale, qpn-reused", "ipoib-rnr-loop, srq-starved"})
    void anIncidentIsTracedToItsDefect(String name, String root) {
        assertThat(Shipped.explain(Shipped.load("incidents/" + name)).groups())
                .extracting(group -> group.root().kind())
                .contains(root);
    }

    @Test
    void aQueuePairThatIsConnectedByHandIsAdvisedAnIndex() {
        assertThat(Shipped.report(Shipped.explain(Shipped.load("field/wrong-pkey"))))
                .contains("use the index");
    }

    private static Explanation failsAsExpected(ScenarioFile file) {
        Explainer explainer = new Explainer(file.scenario().topology());
        assertThat(Shipped.run(file, explainer).verdicts()).isNotEmpty().allMatch(Expectation.Verdict::passed);
        return explainer.explain(node -> true);
    }
}
