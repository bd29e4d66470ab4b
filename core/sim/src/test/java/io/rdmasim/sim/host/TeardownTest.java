package io.rdmasim.sim.host;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.linkLayer;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.seed;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.FabricSettings.LinkLayer;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.ReadBwSpec;
import io.rdmasim.sim.scenario.app.ReconnectSpec;
import io.rdmasim.sim.scenario.app.RpingSpec;
import io.rdmasim.sim.scenario.app.ServerSpec;
import io.rdmasim.sim.scenario.app.UdPingpongSpec;
import io.rdmasim.sim.scenario.fault.AddrChangeFault;
import io.rdmasim.sim.scenario.fault.CorruptFault;
import io.rdmasim.sim.scenario.fault.DeviceRemoveFault;
import io.rdmasim.sim.scenario.fault.DuplicateFault;
import io.rdmasim.sim.scenario.fault.RandomPacketFault.Packets;
import io.rdmasim.sim.scenario.fault.ReorderFault;
import io.rdmasim.sim.scenario.fault.Targets.Order;
import io.rdmasim.sim.subnet.SmSettings.Timers;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Whenever processes exit, and whatever was going on, their hosts end up holding nothing. */
class TeardownTest {
    @Property(tries = 100, seed = "1")
    void nothingLeaksWhenProcessesExitAtAnyMoment(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Rig rig = new Rig(
                star(3),
                linkLayer(random.nextBoolean() ? LinkLayer.ROCE : LinkLayer.INFINIBAND),
                seed(seed),
                machines(device(random.nextBoolean() ? DeviceModel.RXE : DeviceModel.HCA)),
                sm(set(Timers::sweepInterval, 0)),
                server().on("h1").with(ServerSpec::backlog, 4).with(ServerSpec::acceptTime, 300 * MICROSECOND),
                client().on("h2")
                        .to("h1")
                        .with(ClientSpec::connections, 8)
                        .with(ClientSpec::heartbeat, MILLISECOND)
                        .with(ClientSpec::connectTimeout, 5 * MILLISECOND)
                        .with(ReconnectSpec::delay, MILLISECOND),
                app(ReadBwSpec.class)
                        .on("h1")
                        .to("h2")
                        .with(Perftest::bytes, 200_000)
                        .with(Perftest::connect, Perftest.Connect.MANUAL),
                app(RpingSpec.class).on("h2").to("h1").with(RpingSpec::count, 0).with(RpingSpec::verbose, false),
                app(UdPingpongSpec.class).on("h2").to("h1"),
                loss(0.03).on("h1"),
                fault(DuplicateFault.class).on("h2").with(Packets::rate, 0.1),
                fault(ReorderFault.class).on("h2").with(Packets::rate, 0.05).with(ReorderFault::by, MILLISECOND),
                fault(CorruptFault.class).on("h2").with(Packets::rate, 0.02),
                fault(DeviceRemoveFault.class)
                        .on("h1", "h2")
                        .at(random.nextInt(30_000) * MICROSECOND)
                        .lasting(2 * MILLISECOND)
                        .with(Order::pick, 1),
                restart().on("h1").at(random.nextInt(20_000) * MICROSECOND),
                restart().on("h2").at(random.nextInt(20_000) * MICROSECOND));
        rig.run(600 * SECOND);
        assertThat(List.of(rig.resources("h1"), rig.resources("h2"))).allMatch(Map::isEmpty);
        assertThat(rig.isIdle()).isTrue();
    }

    @Test
    void reconnectingLeavesOnlyWhatTheLiveConnectionsNeed() {
        Rig rig = new Rig(
                star(3),
                server().on("h1"),
                client().on("h2")
                        .to("h1")
                        .with(ClientSpec::connections, 3)
                        .with(ReconnectSpec::delay, 10 * MILLISECOND),
                fault(AddrChangeFault.class).on("h2").at(SECOND).repeated(20, SECOND));
        rig.run(500 * MILLISECOND);
        Map<String, Integer> before = rig.resources("h2");
        assertThat(before).containsEntry("qp", 3).containsEntry("cm_id", 3).containsEntry("mr", 3);
        rig.run(30 * SECOND);
        assertThat(rig.count("connections.lost")).isEqualTo(60);
        assertThat(rig.resources("h2")).isEqualTo(before);
        assertThat(rig.resources("h1")).containsEntry("qp", 3).containsEntry("cm_id", 4);
    }
}
