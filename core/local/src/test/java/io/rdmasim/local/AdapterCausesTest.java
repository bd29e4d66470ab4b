package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.Remedy;
import io.rdmasim.api.Device;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.rig.Peer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The limits of a machine, its GID table and its timers, as apps meet them and as {@code explain} tells of them. */
class AdapterCausesTest {

    private static final List<String> TOOLS = List.of(
            "write-bw", "read-bw, connect: manual", "rc-pingpong", "ud-pingpong", "rping", "rstream", "netpipe");

    /** Each app, with the limit on its client and on its server. */
    static Stream<Arguments> appsAtLimits() {
        Stream<String> services = Stream.concat(
                Stream.of("rc", "rsocket", "sdp")
                        .map(transport -> "{app: server, hosts: h1, transport: %1$s}, {app: client, transport: %1$s"
                                .formatted(transport)),
                Stream.of("{app: nvmeof-target, hosts: h1}, {app: nvmeof-host"));
        return Stream.concat(TOOLS.stream().map(tool -> "{reconnect: {attempts: 2}, app: " + tool), services)
                .flatMap(apps -> Stream.of("h1", "h2")
                        .map(host -> Arguments.of(apps + ", name: tested, hosts: h2, to: h1, start: 10ms}", host)));
    }

    @ParameterizedTest
    @MethodSource("appsAtLimits")
    void anAppThatGetsNoQueuePairReportsIt(String apps, String host) {
        FileRig rig = FileRig.star("machines: [{hosts: %s, max_qp: 1}]\napps: [%s]".formatted(host, apps));
        Peer unused = new Peer(rig, host, QpType.RC);
        rig.run(SECOND);

        assertFailedFor("qp-limit", rig);
    }

    @ParameterizedTest
    @MethodSource("appsAtLimits")
    void onlyAProcessWithoutPrivilegeNeedsLockedMemory(String apps, String host) {
        FileRig rig = FileRig.star("machines: [{hosts: %s, memlock: 0}]\napps: [%s]"
                .formatted(host, apps.replace("netpipe", "netpipe, max_size: 64")));
        rig.run(SECOND);

        if (Stream.of("sdp", "netpipe", "nvmeof").anyMatch(apps::contains)) {
            assertThat(rig.failures()).isEmpty();
            assertThat(rig.count("apps.tested.ops")).isPositive();
        } else {
            assertFailedFor("memlock", rig);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"h1", "h2"})
    void ipoibGoesOnWithoutAQueuePair(String host) {
        FileRig rig = FileRig.star("""
machines: [{ipoib: {mode: connected}}, {hosts: %s, max_qp: 1}]
apps: [{app: netperf, hosts: h2, to: h1, start: 100ms, length: 1ms}]
""".formatted(host));
        rig.run(2 * SECOND);

        assertThat(rig.failures())
                .isNotEmpty()
                .allMatch(failure -> failure.cause().root().kind().equals("qp-limit"));
    }

    @Test
    void regionsCountInPagesOnAllAdaptersOfTheirProcess() {
        FileRig rig = FileRig.on("topology: 'rails:machines=2,rails=2'", "machines: [{memlock: 16KiB, max_qp: 5}]");
        List<Device> devices = rig.process("h1/mlx5_0").devices();
        ProtectionDomain second = devices.get(1).allocPd();
        MemoryRegion region = devices.get(0).allocPd().regMr(4097, 0);
        MemoryRegion again = second.regMr(region, 0);

        assertThat(devices).allMatch(device -> device.attributes().maxQp() == 5);
        assertThatThrownBy(() -> second.regMr(1, 0)).hasMessageContainingAll("ENOMEM", "20480", "16384");
        assertThat(rig.startProcess("h1/mlx5_0").device().allocPd().regMr(16_384, 0))
                .isNotNull();
        again.deregister();
        rig.inject("{do: device-remove, hosts: h1/mlx5_0}");
        region.deregister();
        assertThat(second.regMr(16_384, 0)).isNotNull();
        assertThatThrownBy(() -> second.regMr(1, 0)).hasMessageStartingWith("ENOMEM");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h1", "h2"})
    void aFixedGidIndexIsTracedToTheMove(String host) {
        Explanation explanation = Shipped.explain("""
duration: 2s
fabric: {topology: 'star:3', link_layer: roce}
apps: [{app: write-bw, hosts: h2, to: h1, start: 1s, connect: manual, qp: {gid_index: 3}, reconnect: {attempts: 1}}]
faults: [{at: 500ms, do: gid-change, hosts: %s}]
""".formatted(host));

        assertThat(explanation.groups())
                .singleElement()
                .matches(group -> group.root().fault() == 0);
        assertThat(Shipped.report(explanation))
                .contains("the RoCE v2 GID of index 3 moved to index 4", Remedy.FIND_GID.text());
    }

    @ParameterizedTest
    @ValueSource(strings = {"h1", "h2"})
    void whateverFailsWhileTheAddressesAreAwayIsTracedToThat(String host) {
        assertThat(Shipped.explain("""
duration: 20s
fabric: {topology: 'star:3', link_layer: roce}
apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, heartbeat: 100ms, connect_timeout: 3s, qp: {timeout: 14}}]
faults: [{at: 1s, do: gid-change, hosts: %s, for: 10s}]
""".formatted(host)).groups())
                .singleElement()
                .matches(group -> group.root().fault() == 0);
    }

    @Test
    void gidsDoNotMoveOnInfiniband() {
        assertThatThrownBy(() -> FileRig.star("faults: [{do: gid-change, hosts: h1}]"))
                .hasMessageContaining("link_layer: roce");
    }

    @ParameterizedTest
    @CsvSource({"port-down", "'drop, packets: rc.write, count: 1'"})
    void aFloorOnTheTimeoutIsNamed(String fault) {
        assertThat(Shipped.report(Shipped.explain("""
duration: 5s
fabric: {topology: 'star:3'}
machines: [{quirks: {min_ack_timeout: 16}}]
apps: [{app: write-bw, hosts: h2, to: h1, size: 64, iters: 2000, tx_depth: 1, qp: {timeout: 10}}]
faults: [{at: 3ms, hosts: h2, do: %s}]
""".formatted(fault))))
                .contains("h2 waits at least 268 ms for an ACK, although the QP's timeout is 4.19 ms");
    }

    private static void assertFailedFor(String root, FileRig rig) {
        assertThat(rig.count("verbs.refused")).isPositive();
        assertThat(rig.count("apps.tested.errors") + rig.count("connections.failed"))
                .isPositive();
        assertThat(rig.failures())
                .extracting(failure -> failure.cause().root().kind())
                .containsOnly(root);
    }
}
