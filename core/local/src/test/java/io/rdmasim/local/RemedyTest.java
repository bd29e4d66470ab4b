package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.Explanation.Group;
import io.rdmasim.analysis.explain.Remedy;
import io.rdmasim.formats.scenario.ScenarioFile;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Applies each remedy to a scenario whose explanation gives it. */
class RemedyTest {
    /** {@code values} fill the remedy's blanks, and {@code fix} is the remedy as arguments of {@code --set}. */
    private record Case(Function<String[], ScenarioFile> scenario, List<Object> values, List<String> fix) {
        Case saying(Object... blanks) {
            return new Case(scenario, List.of(blanks), fix);
        }
    }

    private static final String ECHO = """
            duration: 20s
            fabric: {topology: 'star:3'}
            apps:
              - {app: server, hosts: h1}
              - {app: client, hosts: h2, to: h1, start: 10ms, heartbeat: 300ms, qp: {timeout: 14, retry_cnt: 3}}
            """;

    @ParameterizedTest
    @EnumSource(Remedy.class)
    void itRemovesTheFailuresForWhichItIsGiven(Remedy remedy) {
        Case given = caseOf(remedy);
        String advice = remedy.text(given.values.toArray());
        Explanation before = Shipped.explain(given.scenario.apply(new String[0]));
        List<Group> advised = before.groups().stream()
                .filter(group -> group.remedies().contains(advice))
                .toList();
        assertThat(advised).as(() -> Shipped.report(before)).isNotEmpty();

        Explanation after = Shipped.explain(given.scenario.apply(given.fix.toArray(String[]::new)));

        assertThat(harm(after)).as(() -> Shipped.report(after)).isLessThan(harm(before));
        assertThat(after.groups())
                .as(() -> Shipped.report(after))
                .noneMatch(group -> group.remedies().contains(advice) && isHarmful(group));
    }

    @Test
    void noTimeoutIsAdvisedForALinkThatNeverReturns() {
        assertThat(Shipped.report(Shipped.explain(ECHO + "faults: [{at: 1s, do: port-down, hosts: h1}]")))
                .contains("RETRY_EXC_ERR", "was never active again")
                .doesNotContain("remedy");
    }

    private static long harm(Explanation explanation) {
        return explanation.groups().stream()
                .filter(RemedyTest::isHarmful)
                .mapToLong(group -> group.failures().size())
                .sum();
    }

    /** No remedy removes a fault, so the wait that a fault causes does not count. Nor does a reject that a retry gets past. */
    private static boolean isHarmful(Group group) {
        return group.failures().stream().anyMatch(failure -> switch (failure.symptom()) {
            case APP_ERROR, UNRECOVERED, COMPLETION_ERROR, FAILED_ATTEMPT -> true;
            case LOST, STALL -> group.root().fault() < 0;
            case SLOW_TRANSFER -> group.root().kind().matches("adaptive-retransmission|congested-port");
            default -> false;
        });
    }

    private static Case caseOf(Remedy remedy) {
        return switch (remedy) {
            case OUTLAST_OUTAGE ->
                inline(
                                ECHO + "faults: [{at: 1s, do: port-down, hosts: h1, for: 3s}]",
                                "apps.client.qp.timeout=18",
                                "apps.client.qp.retry_cnt=7")
                        .saying(18);
            case OUTLAST_DELAY ->
                inline(ECHO + "faults: [{at: 1s, do: latency, add: 400ms, hosts: h1}]", "apps.client.qp.timeout=18");
            case PKEY_INDEX -> of(Mistake.LIMITED_MEMBERS, "apps.active.qp.pkey_index=1");
            case FULL_MEMBER -> of(Mistake.LIMITED_MEMBERS, "sm.partitions.0.full=h1");
            case SHARE_PARTITION -> of(Mistake.SEPARATE_PARTITIONS, "sm.partitions.1.limited=h3");
            case FULL_IPOIB ->
                of(Mistake.LIMITED_IPOIB, "sm.partitions=[{pkey: 0x10, full: all}, {pkey: 0x7fff, full: all}]");
            case LOAD_IPOIB ->
                of(Mistake.SERVER_WITHOUT_IPOIB, "machines.0.hosts=h1,h3").saying("h1");
            case GID_INDEX -> of(Mistake.LINK_LOCAL_GID, "apps.active.qp.gid_index=3");
            case FIND_GID -> inline("""
duration: 2s
fabric: {topology: 'star:3', link_layer: roce}
apps: [{app: rc-pingpong, hosts: h2, to: h1, start: 1s, iters: 5, qp: {gid_index: 3}}]
faults: [{at: 500ms, do: gid-change, hosts: h2}]
""", "apps.0.qp={timeout: 14}");
            case MAX_QP ->
                inline(
                        ECHO.replace("start:", "connections: 2, start:") + "machines: [{hosts: h1, max_qp: 1}]",
                        "machines.0.max_qp=2");
            case MEMLOCK -> inline(ECHO + "machines: [{hosts: h2, memlock: 0}]", "machines.0.memlock=64KiB");
            case PLAIN_RETRANSMISSION -> inline("""
duration: 2s
fabric: {topology: 'star:3', link_layer: roce, timing: {host: 10ms}}
machines: [{quirks: {adaptive_retransmission: true}}]
apps: [{app: read-bw, hosts: h2, to: h1, size: 4KiB, iters: 4, tx_depth: 1}]
""", "machines.0.quirks.adaptive_retransmission=false");
            case HOP_LIMIT ->
                of(Mistake.LOW_HOP_LIMIT, "apps.active.hop_limit=3").saying(3);
            case PORT_MTU ->
                inline("""
                    duration: 2s
                    fabric: {topology: 'star:3', mtu: 1024}
                    apps:
                      - {app: %1$s, name: passive, hosts: h1, mtu: 4096}
                      - {app: %1$s, name: active, hosts: h2, server: h1, start: 10ms, mtu: 4096}
                    """.formatted(HandPair.class.getName()), "apps.passive.mtu=1024", "apps.active.mtu=1024");
            case SAME_MTU -> of(Mistake.DIFFERENT_MTUS, "apps.active.qp.server_mtu=2048");
            case SAME_PSN -> of(Mistake.WRONG_PSN, "apps.passive.rq_psn=0");
            case READ_DEPTH ->
                of(Mistake.TOO_MANY_READS, "apps.active.rd_atomic=8").saying(8);
            case MAD_QUEUE -> inline("""
                    duration: 2s
                    fabric: {topology: 'star:41', link_layer: roce}
                    machines: [{hosts: h0, mad_recv_queue_size: 64, costs: {receive_mad: 100us}}]
                    apps: [{app: server, hosts: h0}, {app: client, hosts: 'h[1-40]', to: h0, start: 10ms, connections: 3, connect_timeout: 1s}]
                    """, "machines.0.mad_recv_queue_size=512").saying("h0");
            case FLOW_CONTROL -> inline("""
                    duration: 2s
                    fabric: {topology: 'star:4', link_layer: roce, flow_control: none, buffer: 16KiB}
                    apps: [{app: write-bw, hosts: 'h[1-3]', to: h0, bytes: 8MB, qp: {timeout: 14, retry_cnt: 0}}]
                    """, "fabric.flow_control=pfc");
            case LOSSLESS_CLASS ->
                shipped("field/lossy-class", "apps.puts.qp.traffic_class=224").saying(224, 255);
            case WATCHDOG -> inline("""
    duration: 1s
    fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=2', link_layer: roce}
    apps:
    - {app: write-bw, name: stuck, hosts: h2, to: h0, bytes: 50MB}
    - {app: rping, hosts: h3, to: h1, count: 10000, qp: {timeout: 14}}
    faults: [{at: 2ms, do: pause-storm, hosts: h0}]
    """, "fabric.pfc_watchdog=100ms");
            case LONGER_WATCHDOG -> inline("""
    duration: 1s
    fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=8', link_layer: roce, pfc_watchdog: 20us}
    apps: [{app: write-bw, hosts: 'h[1-9]', to: h0, bytes: 4MB, qp: {timeout: 14, retry_cnt: 0}}]
    """, "fabric.pfc_watchdog=100ms");
            case ECN -> shipped("dcqcn/victim-flow", "fabric.ecn=true");
            case SMALLER_MTU -> inline("""
    duration: 1s
    fabric: {topology: 'star:3', link_layer: roce}
    apps: [{app: write-bw, hosts: h2, to: h1, qp: {timeout: 10}}]
    faults: [{do: mtu, hosts: h1, size: 1500}]
    """, "fabric.mtu=1024").saying(1024);
            case PATH_CACHE -> of(Mistake.SLOW_ADMINISTRATOR, "machines.0.path_cache=true");
            case BACKLOG -> of(Mistake.SMALL_BACKLOG, "apps.passive.backlog=16");
            case RETRY_STALE -> shipped("incidents/rstream-stale", "apps.0.reconnect.attempts=3");
            case MORE_TIME -> of(Mistake.SLOW_ACCEPT, "apps.active.connect_timeout=2s");
            case KEEP_ALIVE -> of(Mistake.SLOW_QUEUES, "apps.active.keep_alive_tmo=30s");
            case RNR_TIMER -> inline("""
                    duration: 5s
                    fabric: {topology: 'star:3'}
                    apps: [{app: send-bw, hosts: h2, to: h1, size: 64, iters: 200, tx_depth: 64, rx_depth: 16}]
                    """, "apps.0.qp.min_rnr_timer=1");
            case SRQ_DEPTH -> inline("""
                    duration: 15s
                    fabric: {topology: 'star:3'}
                    apps:
                      - {app: nvmeof-target, hosts: h1, io_time: 20s, srq_depth: 4}
                      - {app: nvmeof-host, hosts: h2, to: h1, iodepth: 8, rate_iops: 0}
                    """, "apps.0.srq_depth=64");
            case JOIN_RAILS -> shipped("field/rails-do-not-meet", "apps.0.cross_nic=false");
            case DRAIN -> shipped("incidents/ipoib-rnr-loop", "machines.0.quirks.ipoib_skips_drain=false");
            case MATCH_LIBRARY -> shipped("incidents/rxe-unknown-wr-id", "machines.0.quirks.rxe_slot_offset=384");
        };
    }

    private static Case of(Mistake mistake, String... fix) {
        return inline(mistake.alone(), fix);
    }

    private static Case inline(String yaml, String... fix) {
        return new Case(overrides -> Shipped.parse(yaml, overrides), List.of(), List.of(fix));
    }

    private static Case shipped(String name, String... fix) {
        return new Case(overrides -> Shipped.load(name, overrides), List.of(), List.of(fix));
    }
}
