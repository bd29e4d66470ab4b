package io.rdmasim.runner.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.DiagnosisReport;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.evidence.EvidenceFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Captures as people really bring them. */
class CaptureFilesTest {
    private static final int ETHERNET = 1;
    private static final int ERF = 197;

    @TempDir
    Path dir;

    /** A handshake with a reject, RNR NAKs, timeouts and a READ, one after another. */
    private Path whole;

    @BeforeEach
    void joinRecordings() throws IOException {
        List<Frames.Frame> all = new ArrayList<>();
        long start = 1_700_000_000_000_000L;
        for (String name : List.of("e-stale", "g-rnr-7", "f-init-t14-r7", "j-lost-read-middle", "g-bad-rkey-write")) {
            List<Frames.Frame> frames = Frames.of(Evidence.recording(name)).frames();
            long shift = start - frames.get(0).micros();
            frames.forEach(frame -> all.add(frame.later(shift)));
            start += 10_000_000;
        }
        whole = new Frames(all).write(dir.resolve("whole.pcap"), ETHERNET);
        assertThat(Evidence.kinds(whole))
                .isEqualTo(
                        "stale-connection=1 peer-rejected=1 remote-access=1 ack-timeout=1 rnr-wait=1 lost-response=1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-F pcap",
                "-F pcapng",
                "-F nsecpcap",
                "-F pcap -s 256",
                "-F pcapng -s 200 -a 1:comment",
                "-F pcap -C 14 -T rawip"
            })
    void editcapsFormsGiveTheSameReport(String options) throws Exception {
        assertThat(Evidence.explain(editcap(options, whole))).isEqualTo(Evidence.explain(whole));
    }

    @Test
    void aNanosecondPcapngInSeveralSectionsAndGzipGivesTheSameReport() throws Exception {
        Path nanos = editcap("-F nsecpcap", whole);
        Path file = dir.resolve("capture.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            Files.copy(editcap("-F pcapng -r", nanos, "1-30"), out);
            Files.copy(editcap("-F pcapng", editcap("-F pcap", whole), "1-30"), out);
        }
        assertThat(Evidence.explain(file)).isEqualTo(Evidence.explain(whole));
    }

    @ParameterizedTest
    @CsvSource({
        "1, 81000064",
        "1, 88a8000a81006064",
        "113, 00000001000602000000000100000800",
        "113, 0000000100060200000000010000810000640800",
        "276, 0800000000000002000100060200000000010000",
        "197, 0000000000000000820400000000000005000000000000000000"
    })
    void everyLinkLayerGivesTheSameReport(int linkType, String header) throws Exception {
        Path file = frames().map(frame -> Stream.of(
                        switch (linkType) {
                            case ETHERNET -> frame.tagged(header);
                            case ERF -> frame.with(Frames.hex(header), frame.from(0));
                            default -> frame.under(header);
                        }))
                .write(dir.resolve("link.pcap"), linkType);
        assertThat(Evidence.explain(file)).isEqualTo(Evidence.explain(whole));
    }

    @Test
    void ipv6GivesTheSameReport() throws Exception {
        Path file = frames().map(frame -> Stream.of(frame.overIpv6())).write(dir.resolve("six.pcap"), ETHERNET);
        assertThat(Evidence.tool("tshark", "-r", file, "-Y", "ipv6 && infiniband")
                        .lines())
                .hasSameSizeAs(frames().frames());
        assertThat(Evidence.explain(file).replace("2001:db8::", "192.0.2.")).isEqualTo(Evidence.explain(whole));
    }

    @Test
    void otherTrafficOnAnotherInterfaceIsPassedOver() throws Exception {
        byte[] dns = Frames.hex("4500002000010000401100000a0000010a00000230390035000c000000000000");
        Path other = frames().map(frame -> Stream.of(frame.with(dns).later(1))).write(dir.resolve("other.pcap"), 101);
        Path merged = dir.resolve("merged.pcapng");
        Evidence.tool("mergecap", "-w", merged, whole, other);
        assertThat(Evidence.kinds(merged)).isEqualTo(Evidence.kinds(whole));
        int count = frames().frames().size();
        assertThat(Evidence.explain(merged)).contains(2 * count + " packets over", "of which " + count + " are RDMA");
        assertThat(Cli.rdmasim("explain", other).expect(2).err()).contains("no RoCE or InfiniBand packet");
    }

    @Test
    void aPacketThatWasCapturedTwiceIsNoRetransmission() throws Exception {
        Path twice = frames().map(
                        frame -> Stream.of(frame, frame.tagged("81000064").later(40)))
                .write(dir.resolve("twice.pcap"), ETHERNET);
        assertThat(Evidence.kinds(twice)).isEqualTo(Evidence.kinds(whole));
        assertThat(Evidence.explain(twice)).contains("sent 46 times, 68 ms apart", "captured twice");
    }

    @Test
    void aShortSnapLengthKeepsTheVerdictOrSaysWhatItHides() throws Exception {
        assertThat(Evidence.kinds(editcap("-s 128", whole))).isEqualTo(Evidence.kinds(whole));
        assertThat(Evidence.explain(editcap("-s 96", whole)))
                .contains("whose reason was cut off", "failures may be hidden");
        assertThat(Evidence.explain(editcap("-s 54", Evidence.recording("g-rnr-3"))))
                .contains("failures may be hidden")
                .doesNotContain("ACK timeout");
        assertThat(Cli.rdmasim("explain", editcap("-s 50", whole)).expect(2).err())
                .contains("cut off before the end of the BTH");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a-rping", "b-rc-pingpong", "i-rstream-4k", "i-rstream-256k"})
    void aHealthyCaptureHasNoFailureWhereverItBeginsOrEnds(String name) throws IOException {
        List<Frames.Frame> all = Frames.of(Evidence.recording(name)).frames();
        for (int cut = 1; cut < all.size(); cut += 1 + cut / 16) {
            for (List<Frames.Frame> part : List.of(all.subList(0, cut), all.subList(cut, all.size()))) {
                Diagnosis diagnosis = EvidenceFile.of(new Frames(part).write(dir.resolve("part.pcap"), ETHERNET))
                        .diagnose(Assertions::fail);
                assertThat(diagnosis.groups())
                        .as("cut at %s", cut)
                        .allMatch(group -> group.problem() == Problem.ANSWER_NOT_CAPTURED);
            }
        }
    }

    @Test
    void aFailureIsFoundInMidConnection() throws Exception {
        assertThat(Evidence.explain(editcap("", Evidence.recording("g-cq-overrun-recv"), "1-5")))
                .contains("1 failure", "not the SEND with PSN 0x107");
        assertThat(Evidence.kinds(editcap("", Evidence.recording("a-slow-drep"), "1-3")))
                .isEqualTo("slow-disconnect=1");
        assertThat(Evidence.json(editcap("", Evidence.recording("a-slow-drep"), "1-3"))
                        .path("connections"))
                .hasSize(1);
    }

    @Test
    void aCaptureOfOneDirectionIsNoFailure() throws Exception {
        Path half = dir.resolve("half.pcapng");
        Evidence.tool("tshark", "-r", Evidence.recording("b-rc-pingpong"), "-Y", "ip.src == 192.0.2.1", "-w", half);
        assertThat(Evidence.kinds(half)).isEqualTo("answer-not-captured=1");
        assertThat(Evidence.explain(half)).contains("only one direction");
    }

    @Test
    void qpsWithTheSamePsnsAreNotPairedAsAFact() throws IOException {
        Path same = Frames.of(Evidence.recording("b-rc-pingpong"))
                .map(frame -> Stream.of(frame, frame.toQp(0x100).later(5)))
                .write(dir.resolve("same.pcap"), ETHERNET);
        assertThat(Evidence.kinds(same)).isEmpty();
        Path refused = Frames.of(Evidence.recording("g-bad-rkey-write"))
                .map(frame -> Stream.of(frame, frame.toQp(0x100).later(5)))
                .write(dir.resolve("refused.pcap"), ETHERNET);
        assertThat(Evidence.kinds(refused)).isEqualTo("remote-access=2");
        assertThat(Evidence.explain(refused)).contains("whether the responses are this QP's");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-F pcap", "-F pcapng", "-F pcap --gzip"})
    void aFileThatIsCutOffInARecordIsReadUpToThere(String options) throws Exception {
        Path file = editcap(options.replace(" --gzip", ""), whole);
        if (options.endsWith("--gzip")) {
            byte[] plain = Files.readAllBytes(file);
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
                out.write(plain);
            }
        }
        byte[] bytes = Files.readAllBytes(file);
        Cli explained = Cli.rdmasim("explain", Files.write(file, Arrays.copyOf(bytes, bytes.length - 30)))
                .expect(0);
        assertThat(explained.err()).contains("cut off in the middle of a record");
        assertThat(explained.out())
                .contains("reason 10", "21 RNR NAKs", "the file is cut off")
                .doesNotContain("NAK 0x62");
    }

    @Test
    void aDamagedLengthIsRefusedWithItsPlace() throws Exception {
        byte[] bytes = Files.readAllBytes(whole);
        bytes[24 + 8] = 0x7f;
        assertThat(Cli.rdmasim("explain", Files.write(whole, bytes)).expect(2).err())
                .contains("damaged at byte 24");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-F pcap", "-F pcapng"})
    void noDamageIsABug(String options) throws Exception {
        byte[] good = Files.readAllBytes(editcap(options + " -s 200", whole));
        SplittableRandom random = new SplittableRandom(1);
        int refused = 0;
        for (int round = 0; round < 150; round++) {
            byte[] bytes = good.clone();
            random.ints(1 + round % 20, 0, bytes.length).forEach(at -> bytes[at] = (byte) (at * 31));
            try {
                assertThat(DiagnosisReport.lines(
                                EvidenceFile.of(Files.write(dir.resolve("damaged"), bytes))
                                        .diagnose(warning -> {}),
                                true))
                        .isNotEmpty();
            } catch (BadInputException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 149);
    }

    @Test
    void pausesAndCongestionNotificationsAreCounted() throws IOException {
        Frames.Frame send =
                Frames.of(Evidence.recording("b-send-zero")).frames().get(0);
        Frames.Frame cnp = send.with(send.range(0, 42), Frames.hex("81"), send.from(43));
        String pfc = "0180c2000001020000000007880801010008000000000000%s0000000000000000";
        Path file = new Frames(List.of(
                        send.with(Frames.hex(pfc.formatted("ffff"))),
                        send.with(Frames.hex(pfc.formatted("0000"))),
                        cnp,
                        cnp.later(50)))
                .write(dir.resolve("pfc.pcap"), ETHERNET);
        assertThat(Evidence.explain(file))
                .contains("02:00:00:00:00:07 sent 1 pause frame for priority 3", "192.0.2.1 sent 2 CNPs over 50 us");
    }

    @Test
    void connectionsBeyondTheLimitAreClosedEarlyAndStillCounted() throws IOException {
        Path file = Frames.of(Evidence.recording("f-gone-t14-r0"))
                .map(frame ->
                        IntStream.range(0, 20_003).mapToObj(qp -> frame.toQp(qp).later(qp)))
                .write(dir.resolve("many.pcap"), ETHERNET);
        assertThat(Cli.rdmasim("explain", file).expect(0).out())
                .contains(
                        "20,003 connections",
                        "the whole story of 3 idle connections",
                        "no longer followed 20 ms later");
    }

    private Frames frames() throws IOException {
        return Frames.of(whole);
    }

    private Path editcap(String options, Path input, String... packets) throws Exception {
        Path output = Files.createTempFile(dir, "edited", "");
        Evidence.tool(Stream.of(
                        Stream.of("editcap"),
                        Stream.of(options.split(" ", -1)).filter(option -> !option.isEmpty()),
                        Stream.of(input, output),
                        Stream.of(packets))
                .flatMap(part -> part)
                .toArray());
        return output;
    }
}
