package io.rdmasim.runner.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.analysis.evidence.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code explain} says about captures and traces of real Linux machines, whose set-up is known. */
class RecordedEvidenceTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
a-connect | | REQ REP RTU DREQ DREP; + ACK timeout 19 (2.15 s) + the REP has PSN 0x65b1 + packet from PSN 0x65b1
a-rping | | REQ REP RTU DREQ DREP; + sent 2 READ, 4 SEND, 2 WRITE
a-ucmatose | | REQ REP RTU DREQ DREP;
a-slow-accept-mra | slow-accept=1 | REQ to 192.0.2.2 for port 7471 was sent twice, 6.18 s apart + is an MRA + REP came 8.01 s after
a-slow-rtu-mra | slow-accept=1 | REP to 192.0.2.1 was sent twice, 4.13 s apart + is an MRA
a-slow-drep | slow-disconnect=1 | sent twice, 6.26 s apart + DREP came 8.01 s after + rdma_disconnect
a-destroy-established | | DREQ DREP;
b-rc-pingpong | | 192.0.2.1 sent 2 SEND (8,192 bytes in 8 packets + 192.0.2.2 sent 2 SEND + 1 connection
b-write | | 1 WRITE (4,096 bytes in 4 packets + got 1 ACK
b-write-imm | | 1 WRITE with immediate (2,501 bytes
b-read | | 1 READ (4,096 bytes + got 4 READ_RESPONSE
b-atomics | | 1 FETCH_ADD, 2 COMPARE_SWAP + 3 ATOMIC_ACKNOWLEDGE
b-send-imm-solicited | | 1 SEND with immediate
b-send-zero | | 1 SEND (0 bytes
b-uc-send | | UC has no acknowledgements
b-ud-send | qkey-differs=1 | Q_Key 0x2222 + was dropped
c-no-listener | no-listener=1 | reason 8 (invalid service ID)
c-reject | peer-rejected=1 | reason 28
c-passive-destroy | peer-rejected=1 | reason 28 + or destroyed its id
c-backlog | message-repeated=2 | sent twice, 6.28 s apart + had 2 other requests unanswered + backlog was full
c-silent-peer | no-answer=1 | sent 4 times, 6.4 s apart + 15 CM retries + reason 4 (timeout), 20 s after
d-abandon-before-event | peer-withdrew=1 | reason 4 + EINVAL
d-abandon-after-event | peer-withdrew=1 | reason 4 + EINVAL
d-abandon-after-create-qp | peer-withdrew=1 | reason 4 + EINVAL
d-abandon-after-accept | peer-withdrew=1 | REQ REP REJ + REJECTED with status 28
e-stale | stale-connection=1 peer-rejected=1 | reason 10 + same QP number, 0x2d, and had not been disconnected + REQ REP RTU DREQ DREP
e-stale-timewait | peer-rejected=1 | reason 28
f-gone-t14-r7 | retries-unanswered=1 | sent 148 times, 68 ms apart + timeout 14 + it is 7 + without end
f-init-t14-r7 | ack-timeout=1 | timeout 14 + packet 47 answered it + without end
f-gone-t14-r6 | retries-unanswered=1 | sent 7 times, 68 ms apart + timeout 14 + retry_cnt is 6 + RETRY_EXC_ERR (12) at about 0.47
f-init-t14-r6 | retries-unanswered=1 | timeout 14 + retry_cnt is 6 + RETRY_EXC_ERR (12) at about 0.47
f-err-t14-r3-two-wrs | retries-unanswered=1 | sent 4 times + timeout 14 + retry_cnt is 3 + at about 0.269
f-gone-t14-r0 | answer-not-captured=1 | retry_cnt is 0
f-gone-t10-r3 | retries-unanswered=1 | timeout 10 + retry_cnt is 3 + at about 0.031
f-gone-t10-r7 | retries-unanswered=1 | timeout 10 + without end
f-gone-t0-r3 | answer-not-captured=1 | timeout is 0
g-rnr-0 | receiver-not-ready=1 | 1 RNR NAK with timer code 24 (41 ms) + rnr_retry is 0 + RNR_RETRY_EXC_ERR (13)
g-rnr-3 | receiver-not-ready=1 | 4 RNR NAKs + waited 47 ms + rnr_retry is 3 + RNR_RETRY_EXC_ERR (13)
g-rnr-7 | rnr-wait=1 | 21 RNR NAKs + acknowledged it + rnr_retry is 7
g-rnr-write-imm | receiver-not-ready=1 | WRITE with PSN 0x102 + rnr_retry is 1
g-bad-rkey-read | remote-access=1 | the READ + NAK 0x62 + REM_ACCESS_ERR (10), both QPs went to ERR
g-bad-rkey-write | remote-access=1 | R_Key 0x7b8c + NAK 0x62
g-write-out-of-bounds | remote-access=1 | 2,048 bytes at + outside the region
g-mr-no-remote-write | remote-access=1 | may not allow this access
g-qp-no-remote-write | invalid-request=1 | NAK 0x61 + REM_INV_REQ_ERR (9) + access flags
g-recv-too-small | remote-operation=1 | NAK 0x63 + REM_OP_ERR (11) + too small
g-bad-lkey-recv | remote-operation=1 | NAK 0x63 + bad L_Key
g-ud-recv-too-small | | cannot show what the receiver did
g-bad-lkey-read | | errors that send no packet, such as a bad L_Key
g-cq-overrun-recv | unanswered=1 | not the SEND with PSN 0x107 + CQ overrun
g-cq-overrun-send | | got 11 ACK
g-flush-err | answer-not-captured=1 | 3 SEND + flushed the QP
g-flush-reset | answer-not-captured=1 | 3 SEND
g-srq-events | | got 2 ACK
i-rstream-64 | | WRITE with immediate
i-rstream-4k | | DREQ DREQ DREP DREP
i-rstream-256k | | WRITE with immediate
i-rstream-all-cut | | 181 WRITE with immediate
j-lost-read-middle | lost-response=1 | again from PSN 0x101, 1.09 s after + is missing + timeout 18
kernel-6.12/a-connect | | ACK timeout 17
kernel-6.12/c-silent-peer | no-answer=1 | reason 4
kernel-6.12/g-bad-rkey-write | remote-access=1 | NAK 0x62
kernel-6.12/g-cq-overrun-recv | unanswered=1 | the peer had been answering
kernel-6.12/g-flush-err | answer-not-captured=1 | 3 SEND
kernel-6.12/g-srq-events | | got 2 ACK
kernel-6.12/g-ud-recv-too-small | | cannot show what the receiver did
""")
    void aCaptureShowsWhatItWasMadeToShow(String name, @Nullable String kinds, String phrases) throws IOException {
        assertThat(Evidence.kinds(Evidence.recording(name))).isEqualTo(kinds == null ? "" : kinds);
        assertThat(Evidence.explain(Evidence.recording(name))).contains(phrases.split(" \\+ ", -1));
    }

    @ParameterizedTest
    @CsvSource({
        "a-connect, ''",
        "a-rping, ''",
        "i-rstream-4k, ''",
        "a-slow-accept-mra, slow-accept=1",
        "a-slow-rtu-mra, slow-accept=1",
        "c-backlog, backlog-full=2",
        "c-no-listener, no-listener=2",
        "c-no-arp, no-arp-answer=1",
        "c-silent-peer, no-answer=1",
        "c-reject, peer-rejected=1 closed-by-app=1",
        "d-abandon-after-event, peer-withdrew=2 no-answer=1",
        "e-stale, stale-connection=2 peer-rejected=1 closed-by-app=1",
        "e-stale-timewait, peer-rejected=1 closed-by-app=1"
    })
    void aTraceOfBothMachinesShowsWhatItWasMadeToShow(String name, String kinds) throws IOException {
        assertThat(Evidence.kinds(Evidence.RECORDINGS.resolve(name + ".trace"))).isEqualTo(kinds);
    }

    @Test
    void whatPacketsCannotProveIsMarked() throws IOException {
        JsonNode example = Evidence.json(Evidence.recording("f-gone-t14-r6")).at("/causes/0/examples/0");
        assertThat(example.path("shown").toString())
                .contains("sent 7 times")
                .doesNotContain("retry_cnt", "timeout", "RETRY_EXC_ERR");
        assertThat(example.path("inferred").toString()).contains("timeout 14", "retry_cnt is 6");
        assertThat(example.path("not_shown").toString()).contains("why there was no answer");
    }

    @Test
    void everyScenarioThatIsNamedIsShippedAndEveryKindIsDocumented() throws IOException {
        String page = Files.readString(Evidence.CHECKOUT.resolve("docs/evidence.md"));
        for (Problem problem : Problem.values()) {
            problem.scenario()
                    .ifPresent(scenario ->
                            assertThat(Evidence.CHECKOUT.resolve(scenario)).exists());
            assertThat(page).contains("`" + problem.kind() + "`");
        }
    }

    @Test
    void theLadderHasARungForEachPacket() {
        assertThat(Cli.rdmasim("events", Evidence.recording("c-no-listener"), "--ladder")
                        .expect(0)
                        .out()
                        .lines())
                .containsExactly(
                        "       time  packet |192.0.2.1                              192.0.2.2|",
                        "   0.000000       1 |--- REQ --------------------------------------->|",
                        "   0.001869       2 |<--------------------------------------- REJ ---| reason 8 (invalid service ID)");
    }

    @Test
    void eventsAreChosenByConnectionTypeAndTime() throws IOException {
        Path backlog = Evidence.recording("c-backlog");
        assertThat(Cli.rdmasim("events", backlog, "--json", "--connection", "192.0.2.2/0x423")
                        .jsonLines())
                .extracting(event -> event.path("type").asText())
                .containsExactly("cm.req", "cm.req", "cm.rep", "cm.rtu", "cm.dreq", "cm.drep");
        assertThat(Cli.rdmasim("events", backlog, "--json", "--type", "cm.req", "--from", "1s")
                        .jsonLines())
                .extracting(event -> event.path("remark").asText())
                .containsExactly("retry 1, after 6.28 s", "retry 1, after 6.25 s");
        assertThat(Cli.rdmasim("events", Evidence.recording("b-rc-pingpong"), "--qp", "0x18")
                        .expect(0)
                        .out()
                        .lines())
                .hasSize(20);
        assertThat(Cli.rdmasim("events", backlog, "--qp", "0x999").expect(2).err())
                .contains("no connection in the capture has 0x999");
        assertThat(Cli.rdmasim("events", backlog, "--kernel").expect(2).err()).contains("are for a run");
    }

    @Test
    void eventsHaveTheFieldsThatTsharkSees() throws Exception {
        Path capture = Evidence.recording("g-rnr-write-imm");
        assertThat(Cli.rdmasim("events", capture, "--json").jsonLines())
                .extracting(event -> "%s\t%s\t%s"
                        .formatted(
                                event.path("packet"),
                                event.path("node").asText(),
                                Integer.decode(event.path("psn").asText())))
                .isEqualTo(Evidence.tool(
                                "tshark",
                                "-r",
                                capture,
                                "-T",
                                "fields",
                                "-e",
                                "frame.number",
                                "-e",
                                "ip.src",
                                "-e",
                                "infiniband.bth.psn")
                        .lines()
                        .toList());
    }
}
