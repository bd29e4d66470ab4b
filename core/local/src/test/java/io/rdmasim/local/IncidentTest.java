package io.rdmasim.local;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Finding;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.WcStatus;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.IcmTracepoint;
import io.rdmasim.sim.event.TextEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.wire.Opcode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The signatures of the five incidents, as their reporters' logs show them. */
class IncidentTest {
    private static final String NVME = "incidents/nvmeof-einval";

    private static Finding only(RunResult result, Finding.Kind kind) {
        assertThat(result.passed()).as("%s", result.verdicts()).isTrue();
        assertThat(result.findings()).extracting(Finding::kind).containsExactly(kind);
        return result.findings().get(0);
    }

    @Test
    void threeTargetsRestartingGiveEinvalAfterRejTimeout() {
        FileRig rig = Shipped.traced(NVME);
        Finding finding = only(rig.analysed(), Finding.Kind.CONNECT_ABANDONED);
        List<String> targets = List.of("h1", "h2", "h3");
        List<IcmTracepoint.QpInitErr> refusals = targets.stream()
                .flatMap(target -> rig.events(target, IcmTracepoint.QpInitErr.class).stream())
                .toList();

        assertThat(refusals).hasSize(finding.count()).allSatisfy(refusal -> {
            Event request = withId(rig.events("h0", IcmTracepoint.SendReq.class), refusal.remoteId());
            IcmTracepoint.SendRej reject = withId(rig.events("h0", IcmTracepoint.SendRej.class), refusal.remoteId());
            assertThat(new EventText(rig.topology()).traceLine(reject))
                    .endsWith("remote_id=0 state=REQ_SENT reason=REJ_TIMEOUT");
            assertThat(reject.time() - request.time()).isBetween(9 * MICROSECOND, 17 * MICROSECOND);
            assertThat(refusal.id().state()).isEqualTo(CmState.IDLE);
            assertThat(refusal.time()).isGreaterThan(reject.time());
        });
        assertThat(targets.stream().flatMap(target -> rig.output(target).stream()))
                .hasSize(finding.count())
                .containsOnly("rdma_create_qp_ex: Invalid argument");
        assertThat(rig.kernelLog("h0")).anyMatch(line -> line.endsWith("rdma connection establishment failed (-110)"));
        assertThat(finding.evidence())
                .extracting(Finding.Evidence::observed)
                .containsExactly("request_withdrawn", "attributes_refused");
        assertThat(finding.evidence().get(0).values().get("age_ps")).isBetween(3 * SECOND, 3200 * MILLISECOND);
    }

    @Test
    void oneTargetRestartingGivesNone() {
        for (int seed = 1; seed <= 5; seed++) {
            RunResult result = Shipped.result(NVME, "faults.0.hosts=h1", "seed=" + seed);
            assertThat(result.metrics())
                    .containsEntry("connections.lost", 24L)
                    .containsEntry("connections.failed", 0L)
                    .containsEntry("cm.rej", 0L)
                    .containsEntry("connections.up", 72L);
            assertThat(result.findings()).isEmpty();
        }
    }

    @Test
    void aRejThatOvertakesItsReqLeavesSixteenStrayReps() {
        RunResult result = Shipped.result(NVME, "seed=6", "duration=130s");
        assertThat(result.count("cm.rep") - result.count("cm.rtu"))
                .isEqualTo(16 * (result.count("cm.rej.4") - result.count("findings.connect-abandoned")))
                .isPositive();
    }

    @Test
    void theServerReadsWrIdZeroAndTheClientRetriesForEver() {
        FileRig rig = Shipped.traced("incidents/rxe-unknown-wr-id");
        assertThat(only(rig.analysed(), Finding.Kind.RING_LAYOUT_MISMATCH).message())
                .contains("by 124 bytes");
        assertThat(rig.output("h0")).endsWith("Completion for unknown wr_id 0", "parse WC failed 2");
        assertThat(rig.events("h0", VerbsEvent.Completion.class))
                .hasSize(500)
                .allMatch(event -> event.status() == WcStatus.WR_FLUSH_ERR);
        assertThat(rig.rcSentBy("h0")).isEmpty();
        assertThat(rig.rcSentBy("h1"))
                .hasSizeGreaterThan(25)
                .allMatch(sent -> sent.opcode() == Opcode.RC_WRITE_ONLY && sent.packet().dmaLength == 0);
        List<Long> gaps =
                Rig.gapsMs(rig.rcSentBy("h1").stream().map(Rig.Sent::time).toList());
        assertThat(gaps.subList(1, gaps.size())).allMatch(gap -> gap == 67 || gap == 68);
    }

    @Test
    void theMissingNakOnlyChangesTheSymptom() {
        FileRig rig = Shipped.traced("incidents/rxe-unknown-wr-id", "machines.0.quirks.silent_invalid_request=false");
        assertThat(rig.rcSentBy("h1")).hasSize(1);
        assertThat(rig.count("wc.REM_INV_REQ_ERR")).isEqualTo(1);
        assertThat(rig.analysed().count("findings.ring-layout-mismatch")).isPositive();
    }

    @Test
    void theSecondConnectIsRefusedAsStale() {
        FileRig rig = Shipped.traced("incidents/rstream-stale");
        assertThat(only(rig.analysed(), Finding.Kind.STALE_CONNECTION).message())
                .containsPattern("in DREQ_RCVD.* released \\d\\.\\d+ ms later");
        assertThat(rig.cmExchange())
                .containsExactly("h1 REQ", "h0 REP", "h1 RTU", "h1 DREQ", "h1 REQ", "h0 REJ 10", "h0 DREP");
        assertThat(rig.output("h1")).endsWith("rconnect: Connection refused");
    }

    @Test
    void aRetryGetsPastTheStaleReject() {
        RunResult result = Shipped.result("incidents/rstream-stale", "apps.0.reconnect.attempts=3");
        assertThat(result.metrics())
                .containsEntry("cm.rej.10", 1L)
                .containsEntry("apps.rstream.errors", 0L)
                .containsEntry("apps.rstream.ops", 8L);
    }

    @Test
    void connectionsDieOfStatus13AndThroughputFallsToATrickle() {
        List<String> lines = new ArrayList<>();
        RunResult result = Shipped.run(
                Shipped.load("incidents/ipoib-rnr-loop"),
                event -> lines.add(event.node() == 1 && event instanceof TextEvent line ? line.text() : ""));
        assertThat(only(result, Finding.Kind.SRQ_STARVED).message()).contains("has 1 of its 8 buffers left");
        assertThat(lines)
                .filteredOn(line -> line.contains("failed cm send"))
                .hasSizeGreaterThan(20)
                .allMatch(line -> line.matches("ib0: failed cm send event \\(status=13, wrid=[1-9] vend_err 87\\)"));
        assertThat(String.join(
                        "\n",
                        lines.stream().filter(line -> line.startsWith("ib0")).toList()))
                .containsPattern(
                        "(ib0: Request connection .*\nib0: REP received.\nib0: failed cm send .*\nib0: Destroy active connection .*\n){10}");
        List<Double> rates = lines.stream()
                .filter(line -> line.startsWith("Interim"))
                .map(line -> Double.valueOf(line.substring(16, 23)))
                .toList();
        assertThat(rates.get(0)).isGreaterThan(1000);
        assertThat(rates.subList(rates.size() - 3, rates.size())).allMatch(rate -> rate > 0 && rate < 10);
    }

    @Test
    void theWriterSleepsWithCreditsInHand() {
        FileRig rig = Shipped.traced("incidents/sdp-hang");
        Finding.Evidence writer =
                only(rig.analysed(), Finding.Kind.SDP_WRITER_STALLED).evidence().get(0);
        assertThat(writer.values().get("credits")).isGreaterThanOrEqualTo(3);
        assertThat(writer.values().get("unsignalled")).isBetween(11L, 15L);
        assertThat(writer.values().get("free"))
                .isPositive()
                .isLessThan(writer.values().get("held") / 2);
        assertThat(rig.count("packets.dropped")).isZero();
        assertThat(rig.count("apps.netpipe.ops")).isLessThan(6);
        assertThat(rig.kernelLog(writer.node()))
                .anyMatch(line ->
                        line.matches("ib_sdp DATA: <0> <1171> SENT BSDH <\\w{4}:00:ff:00400000:\\w{8}:\\w{8}>"));
    }

    @ParameterizedTest
    @CsvSource({
        "nvmeof-einval, apps.nvmeof-target.errors",
        "rstream-stale, apps.rstream.errors",
        "sdp-hang, findings.sdp-writer-stalled"
    })
    @Tag("slow")
    void aRaceStrikesOnSomeSeedsAndItsFixOnNone(String name, String symptom) {
        assertThat(overSeeds("incidents/" + name))
                .anyMatch(result -> result.count(symptom) > 0)
                .anyMatch(result -> result.count(symptom) == 0)
                .allMatch(result -> result.findings().isEmpty() == (result.count(symptom) == 0));
        assertThat(overSeeds("incidents/" + name + "-fixed"))
                .allMatch(result -> result.passed()
                        && result.count(symptom) == 0
                        && result.findings().isEmpty());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"incidents/rxe-unknown-wr-id-fixed", "incidents/ipoib-rnr-loop-fixed", "sdp-storm", "tools"})
    void aHealthyRunHasNoFinding(String name) {
        RunResult result = Shipped.result(name);
        assertThat(result.passed()).isTrue();
        assertThat(result.findings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"nvmeof-einval", "rxe-unknown-wr-id", "rstream-stale", "ipoib-rnr-loop", "sdp-hang"})
    void aFixIsOneLine(String name) throws IOException {
        List<String> broken = settings(name);
        assertThat(settings(name + "-fixed"))
                .hasSameSizeAs(broken)
                .filteredOn(line -> !broken.contains(line))
                .singleElement()
                .asString()
                .contains("quirks");
    }

    @Test
    void aRollingUpgradeStallsIoUnlessTheHostsReconnectInTheGaps() {
        assertThat(Shipped.result("nvmeof-rolling-upgrade").measure("nvme.io_stall.max_s"))
                .isBetween(3.9, 4.2);
        assertThat(Shipped.result("nvmeof-rolling-upgrade", "apps.nvmeof-host.reconnect_delay=1s")
                        .measure("nvme.io_stall.max_s"))
                .isLessThan(0.05);
    }

    private static List<String> settings(String name) throws IOException {
        return Files.readAllLines(Shipped.FOLDER.resolve("incidents/" + name + ".yaml")).stream()
                .filter(line -> !line.startsWith("#"))
                .takeWhile(line -> !line.equals("expect:"))
                .toList();
    }

    private static List<RunResult> overSeeds(String name) {
        return IntStream.rangeClosed(1, 50)
                .parallel()
                .mapToObj(seed -> Shipped.result(name, "seed=" + seed))
                .toList();
    }

    private static <T extends Event> T withId(List<T> events, int id) {
        return events.stream()
                .filter(event -> event.localId() == id)
                .findFirst()
                .orElseThrow();
    }
}
