package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.rig.AppPart;
import io.rdmasim.sim.rig.FaultPart;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.PingpongKeys;
import io.rdmasim.sim.scenario.app.RcPingpongSpec;
import io.rdmasim.sim.scenario.fault.DeviceRemoveFault;
import io.rdmasim.sim.scenario.fault.PauseFault;
import io.rdmasim.sim.scenario.fault.SmRestartFault;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The built-in tools with {@code connect: manual}, which swap their addresses over the management network. */
class ManualLinkTest {
    private static final AppPart PINGPONG =
            app(RcPingpongSpec.class).on("h2").to("h1").startingAt(2 * SECOND).with(PingpongKeys::iters, 10);

    @Test
    void theyNeedNoSubnetAdministrator() {
        Result result = Rig.result(
                star(3),
                duration(10 * SECOND),
                PINGPONG,
                fault(SmRestartFault.class).on("h0").at(SECOND).lasting(20 * SECOND));
        assertThat(result.metrics())
                .containsEntry("apps.rc-pingpong.ops", 10L)
                .containsEntry("apps.rc-pingpong.errors", 0L)
                .containsEntry("sa.queries", 0L);
    }

    static Stream<FaultPart> outages() {
        return Stream.of(
                portDown().on("h1"),
                portDown().on("h2"),
                crash().on("h1"),
                restart().on("h1"),
                fault(PauseFault.class).on("h1"),
                fault(DeviceRemoveFault.class).on("h1"),
                fault(DeviceRemoveFault.class).on("h2"));
    }

    @ParameterizedTest
    @MethodSource("outages")
    void aClientWaitsUntilBothSidesAreReady(FaultPart fault) {
        Result result = Rig.result(
                star(3), duration(20 * SECOND), PINGPONG, fault.at(SECOND).lasting(2 * SECOND));
        assertThat(result.metrics())
                .containsEntry("apps.rc-pingpong.ops", 10L)
                .containsEntry("apps.rc-pingpong.errors", 0L);
    }

    @Test
    void aClientGivesUpWhenItsAdapterIsRemoved() {
        Result result = Rig.result(
                star(3),
                duration(SECOND),
                app(RcPingpongSpec.class).on("h2").to("h1").with(PingpongKeys::iters, 100_000),
                fault(DeviceRemoveFault.class).on("h2").at(5 * MILLISECOND));
        assertThat(result.count("apps.rc-pingpong.ops")).isBetween(1L, 99_999L);
        assertThat(result.metrics())
                .containsEntry("apps.rc-pingpong.errors", 1L)
                .containsEntry("apps.rc-pingpong.unfinished", 0L);
    }
}
