package io.rdmasim.runner.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kernel logs and traces, in the forms that the usual tools print. */
class KernelLogTest {
    private static final String NVME = """
nvme nvme0: I/O 17 QID 0 timeout
nvme nvme0: starting error recovery
nvme nvme0: Reconnecting in 10 seconds...
nvme nvme0: Connect rejected: status 8 (invalid service ID).
nvme nvme0: rdma connection establishment failed (-104)
nvme nvme0: Failed reconnect attempt 1
usb 1-1: new high-speed USB device number 2 using xhci_hcd
nvme nvme0: Successfully reconnected (2 attempts)
""";

    @TempDir
    Path dir;

    /** In each prefix, %d stands for the second. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "[  1%d.000100] ",
                "<3>[  1%d.000100][  T812] ",
                "kern  :err   : [  1%d.000100] ",
                "\033[32m[  1%d.000100] \033[0m",
                "[Tue Mar  4 09:15:0%d 2025] ",
                "2025-03-04T09:15:0%d,000100+01:00 ",
                "Mar 04 09:15:0%d node1 kernel: ",
                "Mar 04 09:15:0%d.000100 node1 kernel: ",
                "2025-03-04T09:15:0%d+0100 node1 kernel: ",
                "[   1%d.000100] node1 kernel: ",
                "Tue 2025-03-04 09:15:0%d CET node1 kernel: ",
                "Mar  4 09:15:00 node1 kernel: [  1%d.000100] ",
                "2025-03-04T09:15:0%d.000100+01:00 node1 kernel: "
            })
    void everyToolsPrefixGivesTheSameDiagnosis(String prefix) throws IOException {
        List<String> lines = NVME.lines().toList();
        Path file = log(IntStream.range(0, lines.size())
                .mapToObj(second -> prefix.formatted(second) + lines.get(second) + "\n")
                .collect(Collectors.joining()));
        assertThat(Evidence.kinds(file)).isEqualTo("no-listener=1 command-timeout=1 controller-lost=1");
        assertThat(Evidence.explain(file))
                .contains("1 attempt to reconnect failed", "it reconnected 6 s after that, at line 8", "7 lines of");
        assertThat(Evidence.json(file).at("/causes/0/examples/0/node").asText())
                .isEqualTo(prefix.contains("node1") ? "node1" : "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[Mar 4 09:15] ", "[Di Mär  4 09:15:00 2025] ", "mars 04 09:15:00 node1 kernel: "})
    void aLogWithoutReadableTimesSaysSo(String prefix) throws IOException {
        Path file = log(NVME.replaceAll("(?m)^(?=.)", prefix));
        assertThat(Evidence.kinds(file)).isEqualTo("no-listener=1 command-timeout=1 controller-lost=1");
        assertThat(Evidence.explain(file)).contains("it reconnected after that", "no times that can be read");
    }

    @Test
    void encodingsLineEndsAndStrayBytesChangeNothing() throws IOException {
        String clean = Evidence.explain(log(NVME));
        assertThat(Evidence.explain(Files.writeString(
                        dir.resolve("wide"), "\ufeff" + NVME.replace("\n", "\r\n"), StandardCharsets.UTF_16LE)))
                .isEqualTo(clean);
        assertThat(Evidence.explain(log(NVME + " \n\n"))).isEqualTo(clean);
        assertThat(Evidence.explain(Files.writeString(dir.resolve("marked"), "\ufeff" + NVME)))
                .isEqualTo(clean);
        assertThat(Evidence.explain(Files.writeString(
                        dir.resolve("latin"), NVME.replace("USB", "\u00e9".repeat(5000)), StandardCharsets.ISO_8859_1)))
                .isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
nvme nvme1: RECV for CQE 0x00000000a1b2 failed with status WR flushed (5) | flushed | status 5 (WR_FLUSH_ERR)
nvme nvme1: SEND for CQE 0x00000000a1b2 failed with status transport retry counter exceeded (12) | retries-unanswered | status 12 (RETRY_EXC_ERR)
nvme nvme1: Connect rejected: status 28 (consumer defined) nvme status 6 (resource not found). | peer-rejected | nvme status 6 (resource not found)
nvme nvme1: rdma connection establishment failed (-110) | cm-error | -110 (ETIMEDOUT)
nvme nvme1: Reconnecting in 10 seconds... | controller-lost | has not reconnected
nvmet_rdma: RDMA READ for CQE 0x00000000a1b2 failed with status remote access error (10). | remote-access | status 10 (REM_ACCESS_ERR)
nvmet_rdma: RDMA WRITE for CQE failed with status RNR retry counter exceeded (13). | receiver-not-ready | RNR NAK
nvmet: ctrl 3 keep-alive timer (5 seconds) expired! | keep-alive-expired | for 5 s
ib0: ipoib_cm_handle_tx_wc: failed cm send event (status=12, wrid=9 vend_err 0x81) | retries-unanswered | vendor error 0x81
ib0: failed cm send event (status=13, wrid=0 vend_err 87) | receiver-not-ready | status 13 (RNR_RETRY_EXC_ERR)
ib0.8001: failed send event (status=21, wrid=4 vend_err 0x1) | completion-error | status 21 (GENERAL_ERR)
ibp3s0: cm recv error (status=1, wrid=4 vend_err 0x1) | completion-error | did not fit
ib0: PathRec status -110 for GID fe80:0000:0000:0000:0002:0000:0000:0001 | no-sa-answer | ETIMEDOUT
ib0: multicast join failed for ff12:401b:ffff:0000:0000:0000:ffff:ffff, status -22 | sa-refused | EINVAL
ib0: CM error 11. | peer-rejected | REJ_RECEIVED
ib0: packet len 4100 (> 2048) too long to send, dropping | packet-too-long | 4100 bytes
ib0: transmit timeout: latency 1204 msecs | sends-stuck | 1204 msecs
w-9 [001] .... 5.000001: icm_mad_send_err: state=REQ_SENT completion status=RESP_TIMEOUT_ERR | no-answer | RESP_TIMEOUT_ERR
""")
    void aMessageIsDecoded(String line, String kind, String phrase) throws IOException {
        assertThat(Evidence.kinds(log(line))).isEqualTo(kind + "=1");
        assertThat(Evidence.explain(log(line))).contains(phrase);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "  kworker/u8:1-99  [001] d... 31536000.0000%s: %s: ",
                "  kworker/u8:1-99  (   99) [001] d..1. 7.0000%s: %s: ",
                "   kworker/u8:1-99    [001]   7.0000%s: %s:         ",
                "    kworker/u8:1    99 [001]  7.0000%s: ib_cma:%s: ",
                "h1 7.0000%s: %s: "
            })
    void aConnectThatIsAbandonedAtOnceIsFoundInEveryTracersForm(String prefix) throws IOException {
        Path file = log(prefix.formatted(10, "icm_send_req")
                + "local_id=7 remote_id=0 state=IDLE lap_state=LAP_UNINIT\n"
                + prefix.formatted(25, "icm_send_rej") + "local_id=7 remote_id=0 state=IDLE reason=REJ_TIMEOUT\n"
                + prefix.formatted(45, "icm_remote_no_priv_err") + "remote_id=7\n"
                + prefix.formatted(95, "icm_remote_no_priv_err") + "remote_id=7\n");
        assertThat(Evidence.kinds(file)).isEqualTo("connect-abandoned=1");
        assertThat(Evidence.explain(file))
                .contains("15 us after its REQ", "2 REPs came for id 7, 50 us apart", "nvmeof-einval.yaml");
    }

    @Test
    void aReplyToARequestThatHadTimedOutIsAProblemOfItsOwn() throws IOException {
        Path file = log("""
        h1 7.000010: icm_send_req: local_id=7 remote_id=0 state=IDLE lap_state=LAP_UNINIT
        h1 9.000010: icm_send_rej: local_id=7 remote_id=0 state=IDLE reason=REJ_TIMEOUT
        h1 9.000045: icm_remote_no_priv_err: remote_id=7
        """);
        assertThat(Evidence.kinds(file)).contains("stray-reply=1", "no-answer=1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "w-9 [001] .... 7.%06d: %s <-%s",
                "w-9 [001] ..... 7.%06d: %s.isra.0 [ib_cm] <-%s [ib_cm]",
                "w-9 [001] 7.%06d: function:             %s <-- %s",
                "w-9 [001] 7.%06d: function:                %s",
                "w-9 [001] 7.%06d: funcgraph_entry:        0.250 us   |    %s();",
                "    7.%06d |   1)               |  %s [ib_cm]() {"
            })
    void aFunctionTraceTellsAStaleConnectionFromAMissingListener(String form) throws IOException {
        assertThat(Evidence.kinds(calls(form, "cm_req_handler cm_insert_remote_qpn cm_find_listen ib_send_cm_rep")))
                .isEmpty();
        assertThat(Evidence.kinds(calls(form, "cm_req_handler cm_insert_remote_qpn cm_find_listen cm_issue_rej")))
                .isEqualTo("no-listener=1");
        assertThat(Evidence.kinds(calls(form, "cm_req_handler cm_insert_remote_qpn cm_issue_rej")))
                .as("cm_find_listen may be filtered out")
                .isEqualTo("cm-error=1");
        Path stale = calls(
                form,
                "cm_find_listen cm_req_handler cm_insert_remote_qpn cm_issue_rej ib_send_cm_drep cm_enter_timewait");
        assertThat(Evidence.kinds(stale)).isEqualTo("stale-connection=1");
        assertThat(Evidence.explain(stale)).contains("entered timewait 34 ms after the REJ", "rstream-stale.yaml");
    }

    @Test
    void anRxeTraceShowsDroppedRetransmissionsAndASilentError() throws IOException {
        String form = "<idle>-0 [000] ..s. 7.%06d: %s <-rxe_responder";
        Path file = calls(form, "rxe_rcv ".repeat(11) + "rxe_resp_queue_pkt rxe_qp_error rxe_cq_post rxe_cq_post");
        assertThat(Evidence.kinds(file)).isEqualTo("silent-qp-error=1 packets-not-accepted=1");
        assertThat(Evidence.explain(file))
                .contains("10 packets in a row", "one every 17 ms", "timeout 12", "2 completions");
        assertThat(Evidence.kinds(calls(form, "rxe_rcv rxe_resp_queue_pkt rxe_xmit_packet rxe_qp_error")))
                .isEqualTo("qp-error=1");
        assertThat(Evidence.kinds(
                        calls(form, "rxe_rcv rxe_resp_queue_pkt rxe_mr_copy rxe_cq_post rxe_xmit_packet ".repeat(5))))
                .isEmpty();
    }

    @Test
    void repeatedRnrFailuresOfIpoibAreOneLoop() throws IOException {
        Path file = log(Stream.of(1, 2, 2, 4).map(wrid -> """
ib2: Request connection 0x48 for gid fe80:0000:0000:0000:0002:0000:0000:0001 qpn 0x12
ib2: REP received.
ib2: failed cm send event (status=13, wrid=%s vend_err 87)
""".formatted(wrid)).collect(Collectors.joining()));
        assertThat(Evidence.kinds(file)).isEqualTo("rnr-loop=4");
        assertThat(Evidence.explain(file))
                .contains("1 (once), 2 (twice), 4 (once), and never 0", "a few buffers left", "ipoib-rnr-loop.yaml");
        assertThat(Cli.rdmasim("events", file, "--json")
                        .jsonLines()
                        .get(2)
                        .path("remark")
                        .asText())
                .isEqualTo("status 13 (RNR_RETRY_EXC_ERR)");
        assertThat(Cli.rdmasim("events", file, "--ladder").expect(2).err()).contains("has no packets");
    }

    @Test
    void anSdpWriterThatNothingWillWakeIsToldFromOneThatIsBusy() throws IOException {
        assertThat(Evidence.explain(sdpWrite(3)))
                .contains(
                        "3 sends of full buffers",
                        "13 sends still hold 212,784 bytes",
                        "6 credits",
                        "nothing wakes it");
        assertThat(Evidence.explain(sdpWrite(8)))
                .contains("8 sends of full buffers")
                .doesNotContain("nothing wakes it");
        String read = "ib_sdp DATA: <1> <1171> state <00001171> size <9000> pending <0> falgs <00000000>\n";
        assertThat(Evidence.kinds(log(read))).isEqualTo("reader-waits=1");
        assertThat(Evidence.kinds(
                        log(read + "ib_sdp DATA: <1> <1171> RECV BSDH <0010:00:ff:00000110:00000007:00000001>")))
                .isEmpty();
    }

    @Test
    void theMachinesOfOneSyslogAreKeptApart() throws IOException {
        Path file = log("""
Mar  4 09:15:00 node1 kernel: nvme nvme0: starting error recovery
Mar  4 09:15:01 node2 kernel: nvme nvme0: starting error recovery
Mar  4 09:15:09 node2 kernel: nvme nvme0: Successfully reconnected (1 attempts)
""");
        assertThat(Evidence.explain(file)).contains("it reconnected 8 s after", "has not reconnected");
        assertThat(Cli.rdmasim("events", file, "--node", "node2")
                        .expect(0)
                        .out()
                        .lines())
                .hasSize(2);
    }

    @Test
    void aLogsControlCharactersDoNotReachTheTerminal() throws IOException {
        assertThat(Cli.rdmasim("events", log("nvmet: adding \033]0;title\007"))
                        .expect(0)
                        .out())
                .contains("\\u001b]0;title\\u0007");
    }

    @Test
    void anotherFileIsRefused() throws IOException {
        assertThat(Cli.rdmasim("explain", log("[ 1.000000] usb 1-1: new device\n"))
                        .expect(2)
                        .err())
                .contains("is neither an exported run, a pcap or pcapng capture, nor a kernel's log");
    }

    /** The logs of the public bug reports are not ours to ship, so they are read only where they lie beside the checkout. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
nvmeof-einval.trace | connect-abandoned=4 | 11 us after its REQ, from another thread + 16 REPs came + nvmeof-einval.yaml
rstream-stale.trace | stale-connection=1 | entered timewait 3.84 ms after the REJ + rstream-stale.yaml
rxe-unknown-wr-id.trace | silent-qp-error=1 packets-not-accepted=1 | 80 packets in a row + every 68 ms + timeout 14 + received 86 packets + rxe-unknown-wr-id.yaml
ipoib-rnr-loop.dmesg | rnr-loop=57 retries-unanswered=2 no-answer=1 no-sa-answer=1 | 1 (20 times), 2 (16 times), 3 (15 times), 5 (6 times), and never 0 + ipoib-rnr-loop.yaml
sdp-hang-client.dmesg | writer-waits=1 | 2,097,149 bytes + 11 sends still hold 180,048 bytes + 9 credits + 82,096 bytes are free + woken at 90,024 + sdp-hang.yaml
sdp-hang-server.dmesg | reader-waits=1 | 1,835,261 bytes + 0x3ab55 + not short of buffers + sdp-hang.yaml
""")
    void theLogOfAnIncidentIsReadRightly(String name, String kinds, String phrases) throws IOException {
        Path file = Evidence.CHECKOUT
                .resolveSibling("shared/reference/incident-logs")
                .resolve(name);
        assumeTrue(Files.exists(file), "needs " + file);
        assertThat(Evidence.kinds(file)).isEqualTo(kinds);
        assertThat(Evidence.explain(file)).contains(phrases.split(" \\+ ", -1));
    }

    /** Writes the log of a large write, of which some sends have completed and three more have been acknowledged. */
    private Path sdpWrite(int completed) throws IOException {
        String socket = "ib_sdp DATA: <1> <1171> ";
        return log(socket + "send state <1171> size <1000000> flags <00000000>\n"
                + IntStream.rangeClosed(1, completed)
                        .mapToObj(sequence ->
                                socket + "SENT BSDH <1000:00:ff:00400000:%02x000000:00000000>\n".formatted(sequence))
                        .collect(Collectors.joining())
                + socket + "RECV BSDH <0010:00:ff:00000010:00000001:%08x>\n".formatted(completed + 3));
    }

    /** Writes a trace of calls that are 17 ms apart. */
    private Path calls(String form, String names) throws IOException {
        List<String> functions = List.of(names.strip().split(" ", -1));
        return log(IntStream.range(0, functions.size())
                .mapToObj(index -> form.formatted(index * 17_000, functions.get(index), "process_one_work") + "\n")
                .collect(Collectors.joining()));
    }

    private Path log(String text) throws IOException {
        return Files.writeString(Files.createTempFile(dir, "log", ""), text);
    }
}
