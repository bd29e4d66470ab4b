package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Errnos.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.api.Access;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.PortAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.api.WcStatus;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.formats.topology.TopologyWriter;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.testing.TestFabric;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Machines with several adapters. */
class MachineTest {
    private static final String RAILS =
            "duration: 60s\nfabric: {topology: 'rails:machines=4,rails=2%s', link_layer: %s, link_training: 10ms}\n";

    /** One process that keeps a connection to the next machine on each of its adapters, and answers on all of them. */
    private static final class OnEveryRail implements App {
        final Map<String, Integer> sent = new TreeMap<>();
        final List<String> failures = new ArrayList<>();
        private final AppContext process;
        private final String peer;

        OnEveryRail(AppContext process, String peer) {
            this.process = process;
            this.peer = peer;
        }

        @Override
        public void start() {
            process.createId(request -> {
                        request.id().setHandler(event -> {});
                        Device device = request.id().device();
                        request.id()
                                .createQp(
                                        device.allocPd(),
                                        QpInit.of(QpType.RC, device.createCq(4), QpCapacity.of(1, 1)));
                        request.id().accept(new ConnParam());
                    })
                    .listen(7000, 0);
            process.devices()
                    .forEach(device -> process.newTimer(() -> connect(device)).arm(510 * MILLISECOND));
        }

        private void connect(Device device) {
            String name = device.attributes().name();
            List<QueuePair> qp = new ArrayList<>();
            AppTimer next = process.newTimer(() -> qp.get(0).postSend(SendRequest.write(0, 0, 0)));
            CompletionQueue cq = device.createPolledCq(4, ready -> {
                WcStatus status = ready.poll().status();
                if (status == WcStatus.SUCCESS) {
                    sent.merge(name, 1, Integer::sum);
                    next.arm(100 * MILLISECOND);
                } else {
                    failures.add(name + " " + status);
                }
            });
            CmId id = process.createId(event -> {
                switch (event.type()) {
                    case ADDR_RESOLVED -> event.id().resolveRoute(SECOND);
                    case ROUTE_RESOLVED -> {
                        qp.add(event.id().createQp(device.allocPd(), QpInit.of(QpType.RC, cq, QpCapacity.of(1, 1))));
                        event.id().connect(new ConnParam());
                    }
                    case ESTABLISHED -> next.arm(0);
                    default -> failures.add(name + " " + event.type());
                }
            });
            id.bindAddr(name);
            id.setAckTimeout(14);
            id.resolveAddr(peer + "/" + name, 7000, SECOND);
        }
    }

    private static List<Supplier<OnEveryRail>> ring(TestFabric fabric) {
        return IntStream.range(0, 4)
                .mapToObj(machine ->
                        fabric.start("h" + machine, process -> new OnEveryRail(process, "h" + (machine + 1) % 4)))
                .toList();
    }

    static Stream<String> fabrics() {
        return Stream.of("infiniband", "roce")
                .flatMap(layer -> Stream.of("", ",spines=0").map(spines -> RAILS.formatted(spines, layer)));
    }

    @ParameterizedTest
    @MethodSource("fabrics")
    void aPortDownOnOneAdapterLeavesTheOthersConnectionsAlone(String yaml) {
        TestFabric fabric = TestFabric.of(yaml);
        List<Supplier<OnEveryRail>> apps = ring(fabric);
        fabric.inject("{at: 1s, do: port-down, hosts: h2/mlx5_1}");
        fabric.run(3 * SECOND);

        assertThat(apps.get(2).get().sent).containsExactly(Map.entry("mlx5_0", 25), Map.entry("mlx5_1", 5));
        assertThat(apps)
                .map(app -> app.get().failures)
                .containsExactly(
                        List.of(), List.of("mlx5_1 RETRY_EXC_ERR"), List.of("mlx5_1 RETRY_EXC_ERR"), List.of());
        assertThat(List.of(fabric.metric("fabric.machines"), fabric.metric("fabric.hosts")))
                .containsExactly(4.0, 8.0);
    }

    @ParameterizedTest
    @MethodSource("fabrics")
    void aCrashTakesEveryAdapterAndABootBringsThemBack(String yaml) {
        TestFabric fabric = TestFabric.of(yaml);
        List<Supplier<OnEveryRail>> apps = ring(fabric);
        fabric.inject("{at: 1s, do: crash, hosts: h2, for: 2s}");
        fabric.run(2 * SECOND);

        assertThat(apps.get(1).get().failures)
                .containsExactlyInAnyOrder("mlx5_0 RETRY_EXC_ERR", "mlx5_1 RETRY_EXC_ERR");
        assertThat(fabric.resources("h2")).isEmpty();
        assertThat(fabric.trace("h2", "app.exit")).hasSize(1);

        fabric.inject("{at: 5s, do: restart, hosts: h2, for: 0s}");
        fabric.run(10 * SECOND);
        assertThat(fabric.process("h2").devices())
                .allMatch(device -> device.port(1).state() == PortAttributes.State.ACTIVE)
                .hasSize(2);
    }

    @Test
    void removingOneAdapterLeavesTheProcessTheOther() {
        TestFabric fabric = TestFabric.of(RAILS.formatted("", "infiniband"));
        List<Supplier<OnEveryRail>> apps = ring(fabric);
        fabric.inject("{at: 950ms, do: device-remove, hosts: h2/mlx5_0}");
        AppContext process = fabric.process("h2");
        fabric.run(SECOND);

        assertThat(process.devices()).map(device -> device.attributes().name()).containsExactly("mlx5_1");
        assertThat(apps.get(2).get().failures).containsExactly("mlx5_0 DEVICE_REMOVAL");
    }

    @Test
    void oneBufferIsRegisteredOnTwoAdapters() {
        TestFabric fabric = TestFabric.of(RAILS.formatted("", "infiniband"));
        List<Device> devices = fabric.process("h1").devices();
        MemoryRegion first = devices.get(0).allocPd().regMr(64, Access.LOCAL_WRITE);
        MemoryRegion second = devices.get(1).allocPd().regMr(first, Access.LOCAL_WRITE);
        first.deregister();
        first.write(8, new byte[] {1, 2, 3});

        assertThat(second.address()).isEqualTo(first.address());
        assertThat(second.read(7, 4)).containsExactly(0, 1, 2, 3);
        assertFails(Errno.EFAULT, () -> fabric.process("h1").device().allocPd().regMr(second, 0));
    }

    @Test
    void anIdUsesOneAdapter() {
        TestFabric fabric = TestFabric.of(RAILS.formatted("", "infiniband"));
        AppContext process = fabric.process("h1");
        Device first = process.device();
        CmId routed = process.createId(event -> {});
        routed.resolveAddr("h2/mlx5_1", 1, SECOND);
        fabric.run(MILLISECOND);

        assertThat(List.of(process.hostName(), process.address())).containsExactly("h1", "10.0.0.3");
        assertThat(routed.device()).isSameAs(process.devices().get(1));
        assertFails(
                Errno.EINVAL,
                () -> routed.createQp(first.allocPd(), QpInit.of(QpType.RC, first.createCq(1), QpCapacity.of(1, 1))));
        assertFails(Errno.EADDRNOTAVAIL, () -> process.createId(event -> {}).bindAddr("h2/mlx5_1"));
        for (String address : List.of("10.0.0.3", "h1/mlx5_1")) {
            CmId listener = process.createId(event -> {});
            listener.bindAddr(address);
            listener.listen(7000, 0);
        }
        assertFails(Errno.EADDRINUSE, () -> process.createId(event -> {}).listen(7000, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rc", "sdp", "rsocket"})
    void builtInAppsKeepToTheirAdaptersAndExplainNamesTheFault(String transport) {
        FileRig rig = new FileRig(RAILS.formatted(",spines=0", "infiniband") + """
                apps:
                  - {app: client, name: c0, hosts: 'h[2-3]', to: h1, heartbeat: 1s, start: 10ms, transport: %1$s}
                  - {app: client, name: c1, hosts: 'h[2-3]', to: h1, adapter: mlx5_1, heartbeat: 1s, start: 10ms, transport: %1$s}
                  - {app: server, name: s0, hosts: h1, transport: %1$s}
                  - {app: server, name: s1, hosts: h1, adapter: mlx5_1, transport: %1$s}
                faults: [{at: 5s, do: port-down, hosts: h1/mlx5_1, for: 25s}]
                """.formatted(transport));

        assertThat(rig.finish().metrics())
                .containsEntry("connections.up", 4L)
                .containsEntry("connections.lost", 2L)
                .containsEntry("apps.c0.ops", 120L)
                .containsEntry("sm.masters", 2L);
        assertThat(rig.failures())
                .isNotEmpty()
                .allMatch(failure -> failure.node().endsWith("mlx5_1")
                        && failure.cause().root().fault() == 0);
    }

    @Test
    void aConnectionThatComesBackOnAnotherAdapterHasRecovered() {
        FileRig rig = new FileRig(RAILS.formatted("", "infiniband"));
        AppContext process = rig.process("h2");
        WantedConnection wanted = process.report().wantConnection(0);
        CmId first = process.createId(event -> {});
        first.bindAddr("mlx5_0");
        CmId second = process.createId(event -> {});
        second.bindAddr("mlx5_1");

        wanted.established(first);
        wanted.ended(WantedConnection.Ending.TIMEOUT);
        rig.run(SECOND);
        assertThat(rig.failures())
                .map(Failure::symptom)
                .containsExactly(Failure.Symptom.UNRECOVERED, Failure.Symptom.LOST);
        wanted.established(second);
        rig.run(SECOND);

        assertThat(rig.failures()).map(Failure::symptom).containsExactly(Failure.Symptom.LOST);
    }

    @Test
    void theResultIsTheSameOnAnyNumberOfThreads() {
        ScenarioFile file = ScenarioFile.of(new ScenarioText(RAILS.formatted("", "infiniband") + """
                apps:
                  - {app: server, hosts: all}
                  - {app: client, hosts: all, to: all, adapter: mlx5_1, fanout: 2, heartbeat: 1s, start: 10ms}
                  - {app: write-bw, hosts: all, pattern: permutation, adapter: mlx5_1, start: 10ms}
                faults: [{at: 5s, do: crash, hosts: 'h[1-3]', for: 1s, rolling: {batch: 1, gap: 1s}}]
                """, null));

        List<RunResult> results = IntStream.of(1, 2, 3)
                .mapToObj(threads ->
                        LocalRun.run(file.scenario(), Detail.notableOnly(), threads, RunListener.of(event -> {})))
                .map(outcome -> RunResult.of(file.scenario(), List.of(), outcome.tally()))
                .toList();

        assertThat(results).map(RunResult::digest).containsOnly(results.get(0).digest());
        assertThat(results.get(0).count("apps.client.ops")).isGreaterThan(300);
    }

    @Test
    void aFilesAdaptersAreJoinedByTheirDescriptions() {
        String dump =
                TopologyWriter.ibnetdiscover(TopologySpec.generate("rails:machines=3,rails=12"), Fabric.USUAL_RATE);
        String yaml = "duration: 1s\nfabric: {topology: topology.txt, adapters: %s}";
        Topology joined = ScenarioFile.of(new ScenarioText(yaml.formatted("joined"), dump))
                .scenario()
                .topology();
        Topology separate = ScenarioFile.of(new ScenarioText(yaml.formatted("separate"), dump))
                .scenario()
                .topology();

        assertThat(joined.machines()).map(Topology.MachineSpec::name).containsExactly("h0", "h1", "h2");
        assertThat(joined.nodesNamed("h1"))
                .map(Topology.NodeSpec::name)
                .startsWith("h1/mlx5_0", "h1/mlx5_1", "h1/mlx5_2")
                .endsWith("h1/mlx5_11");
        assertThat(separate.machines()).hasSize(36);
    }

    @Test
    void anAdapterThatAMachineLacksIsAnError() {
        assertThatThrownBy(() -> TestFabric.of(
                        RAILS.formatted("", "roce") + "apps: [{app: server, hosts: h1, adapter: mlx5_2}]"))
                .hasMessageContainingAll("h1 has no adapter 'mlx5_2'", "mlx5_0, mlx5_1");
    }
}
