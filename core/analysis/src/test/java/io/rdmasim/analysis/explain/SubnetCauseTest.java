package io.rdmasim.analysis.explain;

import static io.rdmasim.analysis.Analysed.explain;
import static io.rdmasim.analysis.Analysed.report;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.managers;
import static io.rdmasim.sim.rig.Parts.partition;
import static io.rdmasim.sim.rig.Parts.partitions;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.RstreamSpec;
import io.rdmasim.sim.scenario.fault.SmRestartFault;
import io.rdmasim.sim.subnet.SmSettings.Timers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is said of failures that come from partitions, or from a manager without its link. */
class SubnetCauseTest {

    private static String reportOn(Part... parts) {
        return report(explain(star(3), duration(30 * SECOND), all(parts)));
    }

    @Test
    void ipoibIsNotAdvisedAnIndex() {
        assertThat(reportOn(
                        sm(partitions(partition(16, 0, hosts(0, 2)))),
                        machines(set(IpoibSettings::mode, IpoibSettings.Mode.CONNECTED)),
                        app(RstreamSpec.class).on("h1").to("h2").startingAt(SECOND)))
                .contains("limited members of the default partition", "{pkey: 0x7fff, full: all}")
                .doesNotContain("use the index");
    }

    @Test
    void rdmaCmIsNotAdvisedAnIndex() {
        assertThat(reportOn(
                        server().on("h2"),
                        client().on("h1")
                                .to("h2")
                                .with(ClientSpec::heartbeat, SECOND)
                                .with(AckTimeout::timeout, 14),
                        fault(SmRestartFault.class)
                                .on("h0")
                                .at(2 * SECOND)
                                .lasting(10 * MILLISECOND)
                                .changingManagers(partitions(partition(16, 0, hosts(0, 2))))))
                .contains("make one side a full member")
                .doesNotContain("use the index");
    }

    /** Routing takes 6 s here, so queries also fail while a new master prepares and after the old one has handed over. */
    @ParameterizedTest
    @ValueSource(strings = {"h0", "h0,h3"})
    void everyFailedQueryGoesBackToTheManagersLink(String managers) {
        Explanation explanation = explain(
                star(4),
                duration(80 * SECOND),
                managers(managers.split(",", -1)),
                sm(set(Timers::routeTime, 1200 * MILLISECOND)),
                server().on("h2"),
                client().named("first").on("h1").to("h2").startingAt(2 * SECOND),
                client().named("second").on("h1").to("h2").startingAt(62_100 * MILLISECOND),
                portDown().on("h0").at(SECOND).lasting(60 * SECOND));
        assertThat(explanation.groups())
                .as(() -> report(explanation))
                .singleElement()
                .matches(group -> group.root().fault() == 0);
    }
}
