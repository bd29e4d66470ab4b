package io.rdmasim.analysis.explain;

import static io.rdmasim.analysis.Analysed.explain;
import static io.rdmasim.analysis.Analysed.report;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Keys.DEFAULTS;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Analysed;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.host.verbs.Quirks.QuirkKeys;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.NvmeofHostSpec;
import io.rdmasim.sim.scenario.app.NvmeofTargetSpec;
import org.junit.jupiter.api.Test;

/** Failures that come from a queue that was full. */
class OverflowCauseTest {

    @Test
    void aConnectThatTheFullBacklogMakesTooLateIsExplainedByIt() {
        Explanation explanation = explain(
                star(5),
                duration(5 * SECOND),
                machines(set(QuirkKeys::nvmeConnectDeadline, 3 * SECOND)),
                app(NvmeofTargetSpec.class).on("h1").with(NvmeofTargetSpec::backlog, 2),
                app(NvmeofHostSpec.class).on(hosts(2, 4)).to("h1").with(NvmeofHostSpec::iodepth, 0));
        assertThat(report(explanation)).contains("1 root cause", "the listen backlog of h1 was full");
    }

    @Test
    void explainNamesTheQueueAndItsRemedyWorks() {
        Rig rig = impatientBurst(DEFAULTS);
        rig.finish();

        assertThat(Analysed.failures(rig))
                .filteredOn(failure -> failure.symptom() == Failure.Symptom.FAILED_ATTEMPT)
                .isNotEmpty()
                .allSatisfy(failure -> assertThat(failure.cause().root().kind()).isEqualTo("qp1-overflow"));
        assertThat(impatientBurst(set(Machine::madRecvQueueSize, 1024)).finish().metrics())
                .containsEntry("packets.dropped", 0L)
                .containsEntry("connections.failed", 0L);
    }

    private static Rig impatientBurst(Keys server) {
        return new Rig(
                star(251),
                ON_ROCE,
                duration(10 * SECOND),
                machines(server, "h0"),
                server().on("h0"),
                client().on(hosts(1, 250))
                        .to("h0")
                        .startingAt(100 * MILLISECOND)
                        .with(ClientSpec::connections, 4)
                        .with(ClientSpec::connectTimeout, SECOND));
    }
}
