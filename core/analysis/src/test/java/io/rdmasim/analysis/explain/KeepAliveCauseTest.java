package io.rdmasim.analysis.explain;

import static io.rdmasim.analysis.Analysed.explain;
import static io.rdmasim.analysis.Analysed.report;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.scenario.app.NvmeofHostSpec;
import io.rdmasim.sim.scenario.app.NvmeofTargetSpec;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeepAliveCauseTest {
    /** The target drops the controller just after its set-up, or during it. */
    @ParameterizedTest
    @ValueSource(ints = {8, 12})
    void aControllerThatIsTooSlowToComeUpIsExplainedByItsKeepAlive(int ioQueueSeconds) {
        Explanation explanation = explain(
                star(3),
                duration(15 * SECOND),
                machines(set(Cost.NVME_IO_QUEUE, ioQueueSeconds * SECOND).and(Costs::jitter, 0)),
                app(NvmeofTargetSpec.class).on("h1"),
                app(NvmeofHostSpec.class).on("h2").to("h1").with(NvmeofHostSpec::iodepth, 0));
        // A controller that takes 8 s does come up, and so is a slow connect too.
        assertThat(explanation.groups())
                .extracting(group -> group.root().kind())
                .isEqualTo(
                        ioQueueSeconds == 8
                                ? List.of("keep-alive-expired", "slow-set-up")
                                : List.of("keep-alive-expired"));
        assertThat(report(explanation)).contains("h1 had had no keep-alive from that controller for 10 s");
    }
}
