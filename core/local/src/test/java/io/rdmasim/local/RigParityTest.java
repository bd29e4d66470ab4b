package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.fatTree;
import static io.rdmasim.sim.rig.Parts.COLD;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.managers;
import static io.rdmasim.sim.rig.Parts.partition;
import static io.rdmasim.sim.rig.Parts.partitions;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.timing;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.FabricSettings.Timing;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.NvmeofHostSpec;
import io.rdmasim.sim.scenario.app.NvmeofTargetSpec;
import io.rdmasim.sim.scenario.app.RstreamSpec;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import io.rdmasim.sim.scenario.fault.SmRestartFault;
import io.rdmasim.sim.scenario.fault.SplitFault;
import io.rdmasim.sim.scenario.fault.Targets.Order;
import io.rdmasim.sim.subnet.Routing;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The model's tests describe their scenarios in Java. Such a scenario must run as the same one does from a file. */
class RigParityTest {
    static Stream<Arguments> scenarios() {
        return Stream.of(
                Arguments.of(
                        """
    fabric: {topology: 'fat-tree:4', timing: coarse, start: cold}
    sm: {hosts: 'h0,h9', partitions: [{pkey: 5, full: 'h[0-15]', sl: 1}]}
    apps:
      - {app: nvmeof-target, hosts: h1}
      - {app: nvmeof-host, hosts: 'h[2-4]', to: h1, rate_iops: 5}
    faults:
      - {at: 1s, do: split, hosts: 'h[4-7]', for: 1s}
      - {at: 3s, do: sm-restart, for: 1s, set: {routing: updn}}
    """,
                        all(
                                timing(Timing.COARSE),
                                COLD,
                                managers("h0", "h9"),
                                sm(partitions(partition(5, 1, hosts(0, 15)))),
                                app(NvmeofTargetSpec.class).on("h1"),
                                app(NvmeofHostSpec.class)
                                        .on(hosts(2, 4))
                                        .to("h1")
                                        .with(NvmeofHostSpec::rateIops, 5),
                                fault(SplitFault.class)
                                        .on(hosts(4, 7))
                                        .on("leaf2", "leaf3", "spine2", "spine3", "core1", "core3")
                                        .at(SECOND)
                                        .lasting(SECOND),
                                fault(SmRestartFault.class)
                                        .on("h0", "h9")
                                        .ifMaster()
                                        .at(3 * SECOND)
                                        .lasting(SECOND)
                                        .changingManagers(set(ManagerSpec::routing, Routing.Engine.UPDN)))),
                Arguments.of(
                        """
    fabric: {topology: 'fat-tree:4', link_layer: roce}
    machines: [{hosts: h1, device: rxe}]
    apps:
      - {app: server, hosts: h1}
      - {app: client, hosts: 'h[2-4]', to: h1, heartbeat: 1s}
      - {app: write-bw, hosts: h5, to: h6}
      - {app: rstream, hosts: h7, to: h8, iters: 1, transfers: 1}
    faults:
      - {at: 1s, do: crash, hosts: 'h[1-3]', pick: 2, for: 1s}
      - {do: loss, links: 'leaf0:2', rate: 0.1}
    """,
                        all(
                                ON_ROCE,
                                machines(device(DeviceModel.RXE), "h1"),
                                server().on("h1"),
                                client().on(hosts(2, 4)).to("h1").with(ClientSpec::heartbeat, SECOND),
                                app(WriteBwSpec.class).on("h5").to("h6"),
                                app(RstreamSpec.class)
                                        .on("h7")
                                        .to("h8")
                                        .with(RstreamSpec::iters, 1)
                                        .with(RstreamSpec::transfers, 1),
                                crash().on(hosts(1, 3))
                                        .with(Order::pick, 2)
                                        .at(SECOND)
                                        .lasting(SECOND),
                                loss(0.1).onCable("leaf0", 2))));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("scenarios")
    void bothGiveTheSameEvents(String yaml, Part parts) {
        Result fromFile = new FileRig("duration: 25s\n" + yaml).finish();

        assertThat(fromFile.count("connections.established")).isPositive();
        assertThat(Rig.result(fatTree(4), duration(25 * SECOND), parts).tally().digest())
                .isEqualTo(fromFile.tally().digest());
    }
}
