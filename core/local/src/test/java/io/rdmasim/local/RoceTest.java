package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoceTest {
    private static final String TWO_LEAVES = "topology: 'leaf-spine:leaves=2,spines=4,hosts=8', link_layer: roce";

    private static RunResult incast(String fabric) {
        return Rig.result("""
                duration: 5s
                fabric: {%s, buffer: 64KiB, %s}
                apps: [{app: write-bw, hosts: 'h[1-4,8-11]', to: h0, bytes: 4MB, qp: {timeout: 10}, start: 1ms}]
                """.formatted(TWO_LEAVES, fabric));
    }

    @Test
    void pfcSharesAPortWithoutLossAndKeepsQueuesShort() {
        RunResult result = incast("flow_control: pfc");
        assertThat(result.metrics())
                .containsEntry("packets.dropped", 0L)
                .containsEntry("apps.write-bw.verified_bytes", 32_000_000L);
        assertThat(result.count("pfc.pauses")).isPositive();
        assertThat(result.count("buffer.max_bytes"))
                .as("eight inputs, each with its buffer and headroom")
                .isBetween(65_536L, 8 * 90_000L);
        assertThat(result.measure("apps.write-bw.bytes_per_s") * 8).isBetween(90e9, 100e9);
    }

    @Test
    void withoutItAFullQueueDropsAndTheTransportRecovers() {
        RunResult result = incast("flow_control: none");
        assertThat(result.count("packets.dropped.buffer_full")).isPositive().isEqualTo(result.count("packets.dropped"));
        assertThat(result.count("buffer.max_bytes")).isBetween(60_000L, 70_000L);
        assertThat(result.metrics()).containsEntry("pfc.pauses", 0L).containsEntry("apps.write-bw.corrupt", 0L);
        assertThat(result.count("apps.write-bw.verified_bytes")).isEqualTo(32_000_000);
    }

    /** h8 to h1 shares no host with the incast, only the one cable between the leaves. It starts once all have connected. */
    @Test
    void aPauseHoldsUpFlowsThatHaveNoPartInTheCongestion() {
        String yaml = """
                duration: 1s
                fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=8', link_layer: roce}
                apps:
                  - {app: write-bw, name: victim, hosts: h8, to: h1, bytes: 4MB, start: 3ms}
                  - {app: write-bw, name: incast, hosts: '%s', to: h0, bytes: 50MB, start: 500us}
                """;
        double sharing = Rig.result(yaml.formatted("h9")).measure("apps.victim.bytes_per_s");
        assertThat(Rig.result(yaml.formatted("h9,h[2-7]")).measure("apps.victim.bytes_per_s"))
                .isLessThan(sharing / 2);
    }

    @Test
    void longCablesAreFilledAndLoseNothing() {
        RunResult result = Rig.result("""
                duration: 1s
                fabric: {topology: 'star:3', link_layer: roce, timing: {host: 50us}}
                apps: [{app: write-bw, hosts: 'h[1-2]', to: h0, bytes: 30MB, tx_depth: 512, start: 1ms}]
                """);
        assertThat(result.count("pfc.pauses")).isPositive();
        assertThat(result.count("packets.dropped")).isZero();
        assertThat(result.measure("apps.write-bw.bytes_per_s") * 8).isGreaterThan(88e9);
    }

    /** Each spine is made to lose everything in turn, and which of 32 flows notice shows where they go. */
    @Test
    void ecmpSpreadsFlowsAndKeepsEachOnOneRoute() {
        Rig rig = Rig.on(TWO_LEAVES, "");
        Peer a = new Peer(rig, "h0", QpType.UD);
        Peer b = new Peer(rig, "h8", QpType.UD);
        Peer.connect(a, b);
        List<Peer> senders =
                Stream.generate(() -> new Peer(rig, "h0", QpType.UD)).limit(32).toList();
        senders.forEach(sender -> sender.connect(b, step -> {}));
        Runnable sendAll = () -> {
            senders.forEach(sender ->
                    sender.post(SendRequest.datagram(1, sender.pd.createAh(a.pathTo(b)), b.qp.number(), Peer.QKEY)));
            rig.run(MILLISECOND);
        };
        sendAll.run();
        List<Long> lost = new ArrayList<>();
        for (int spine = 0; spine < 4; spine++) {
            long before = rig.count("packets.dropped.loss");
            rig.inject("{do: loss, rate: 1, switches: spine" + spine + ", for: 500us}");
            sendAll.run();
            lost.add(rig.count("packets.dropped.loss") - before);
        }
        assertThat(lost).allMatch(flows -> flows >= 3 && flows <= 14);
        assertThat(lost.stream().mapToLong(flows -> flows).sum()).isEqualTo(32);
    }

    /** The far leaf cannot see that a spine has lost its cable to the near one, so it sends into the hole until it reconverges. */
    @ParameterizedTest
    @CsvSource({"50ms, false", "2s, true"})
    void aFailureFurtherOffDropsPacketsUntilTheRoutesChange(String reconvergence, boolean outlastsRetries) {
        RunResult result = Rig.result("""
                duration: 10s
                fabric: {%s, reconvergence: %s}
                apps:
                  - {app: server, hosts: h0}
                  - {app: client, hosts: 'h[8-15]', to: h0, connections: 4, heartbeat: 10ms, qp: {timeout: 14, retry_cnt: 6}, start: 1ms}
                faults: [{at: 1s, do: port-down, links: 'leaf0:9'}]
                """.formatted(TWO_LEAVES, reconvergence));
        assertThat(result.count("packets.dropped.no_route")).isPositive();
        assertThat(result.count("routing.updates")).isEqualTo(6);
        assertThat(result.count("connections.lost") > 0).isEqualTo(outlastsRetries);
        assertThat(result.count("connections.up")).isEqualTo(32);
    }

    @Test
    void aLeafThatWasCutOffLearnsWhatItMissed() {
        Rig rig = Rig.on("topology: 'leaf-spine:leaves=3,spines=2,hosts=1', link_layer: roce", """
                apps: [{app: server, hosts: h0}, {app: client, hosts: h2, to: h0, connections: 16, start: 5s}]
                faults:
                  - {at: 1s, do: port-down, links: 'leaf2:[2-3]', for: 2s}
                  - {at: 2s, do: port-down, links: 'leaf0:2'}
                """);
        rig.run(6 * SECOND);
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("connections.up", 16L)
                .containsEntry("packets.dropped", 0L);
    }

    @Test
    void hardwareHasBothVersionsForEachAddress() {
        Device device = Rig.on(TWO_LEAVES + ", ip: ipv6", "").process("h1").device();
        assertThat(device.gids(1))
                .map(entry -> entry.type() + " " + entry.gid())
                .containsExactly(
                        "ROCE_V1 fe80::ff:fe00:2",
                        "ROCE_V2 fe80::ff:fe00:2",
                        "ROCE_V1 ::ffff:10.0.0.2",
                        "ROCE_V2 ::ffff:10.0.0.2",
                        "ROCE_V1 fd00::2",
                        "ROCE_V2 fd00::2");
        assertThat(device.defaultGidIndex()).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource({
        "h1, 0, 0, 64, ''",
        "h1, 1, 1, 1, ''",
        "h1, 2, 2, 64, ''",
        "h8, 3, 3, 2, hop_limit",
        "h8, 3, 3, 3, ''",
        "h8, 5, 5, 64, ''",
        "h8, 1, 1, 64, no_neighbour",
        "h8, 2, 2, 64, not_routable",
        "h1, 2, 3, 64, qp_state"
    })
    void whichGidsReachWhichHosts(String host, int ownIndex, int otherIndex, int hopLimit, String drop) {
        Rig rig = Rig.on(TWO_LEAVES + ", ip: ipv6", "");
        Peer a = new Peer(rig, "h0", QpType.RC);
        Peer b = new Peer(rig, host, QpType.RC);
        Peer.connect(a, b, (peer, step) -> {
            if (step.mask().contains(QpAttr.AV)) {
                step.path((peer == a ? a.pathTo(b, ownIndex, otherIndex) : b.pathTo(a, otherIndex, ownIndex))
                        .withHopLimit(hopLimit));
            }
        });
        a.post(a.write(1, b, 0, 3000));
        rig.run(5 * SECOND);
        assertThat(a.statuses()).containsExactly(drop.isEmpty() ? "1 SUCCESS" : "1 RETRY_EXC_ERR");
        assertThat(rig.count(drop.isEmpty() ? "packets.dropped" : "packets.dropped." + drop) > 0)
                .isEqualTo(!drop.isEmpty());
    }

    @Test
    void aNeighbourIsAskedForOnceASecondAndForgottenWhenItStopsAnswering() {
        Rig rig = Rig.on(
                TWO_LEAVES, "faults: [{do: drop, hosts: h0, packets: arp, count: 2}, {at: 10s, do: crash, hosts: h8}]");
        List<String> outcomes = new ArrayList<>();
        AppContext process = rig.process("h0");
        for (int second : List.of(0, 20, 40, 50)) {
            rig.runUntil(Math.max(rig.now(), second * SECOND));
            process.createId(event -> outcomes.add(event.type() + " " + process.now() / SECOND))
                    .resolveAddr("10.0.0.9", 1, 5 * SECOND);
        }
        rig.run(10 * SECOND);
        assertThat(outcomes)
                .containsExactly("ADDR_RESOLVED 2", "ADDR_RESOLVED 20", "ADDR_RESOLVED 40", "ADDR_ERROR 55");
    }

    /** A flap empties the neighbour cache, and after 30 s an entry must be confirmed. Only Soft-RoCE depends on either. */
    @ParameterizedTest
    @CsvSource({"hca, false, 0", "hca, true, 0", "rxe, false, 1", "rxe, true, 1"})
    void anAdapterKeepsItsPeersMacWhenArpIsLost(String device, boolean flaps, long lost) {
        RunResult result = Rig.result("""
                duration: 80s
                fabric: {topology: "star:3", link_layer: roce}
                machines: [{device: %s}]
                apps:
                  - {app: server, hosts: h1}
                  - {app: client, hosts: h2, to: h1, heartbeat: 1s, start: 100ms, qp: {retry_cnt: 6}}
                faults:
                  - {at: 5s, do: drop, hosts: all, packets: arp}
                  - {at: 10s, do: port-down, hosts: h2, for: 1s, times: %d, every: 1h}
                """.formatted(device, flaps ? 1 : 0));

        assertThat(result.count("connections.lost")).isEqualTo(lost);
        assertThat(result.count("connections.up")).isEqualTo(1 - lost);
    }

    @Test
    void anAddressNeedsAGidOfTheSourcesFamily() {
        Peer a = new Peer(Rig.on(TWO_LEAVES, ""), "h0", QpType.UD);
        VerbsTest.assertFails(Errno.EINVAL, () -> a.pd.createAh(AhAttributes.local(1, 1)));
        VerbsTest.assertFails(Errno.EINVAL, () -> a.pd.createAh(a.pathTo(a, 0, 3)));
    }

    @Test
    void anIdleFabricCostsNothing() {
        assertThat(Rig.on(TWO_LEAVES, "").isIdle()).isTrue();
    }
}
