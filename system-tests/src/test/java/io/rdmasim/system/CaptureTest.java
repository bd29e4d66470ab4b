package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real tshark reads what hosts send. */
class CaptureTest {
    @TempDir
    static Path dir;

    @BeforeAll
    static void capture() throws Exception {
        Tshark.require();
        Product.run("scenarios/small-storm.yaml", dir.resolve("storm"), "--pcap", dir.resolve("storm.pcap"));
        Path bulk = Files.writeString(dir.resolve("bulk.yaml"), """
                duration: 1s
                fabric: {topology: 'star:3'}
                apps: [{app: write-bw, hosts: h1, to: h2, bytes: 200001, qp: {timeout: 10}}]
                faults: [{do: drop, hosts: h1, packets: rc.write, count: 1}]
                """);
        Product.run(bulk, dir.resolve("bulk"), "--pcap", dir.resolve("bulk.pcap"), "--capture", "h[1-2]");
    }

    private static List<String> tshark(String capture, String filter, String field) throws Exception {
        return Tshark.read(dir.resolve(capture + ".pcap"), filter, field);
    }

    @ParameterizedTest
    @ValueSource(strings = {"storm", "bulk"})
    void nothingIsMalformedAndTimeNeverGoesBack(String capture) throws Exception {
        assertThat(tshark(capture, Tshark.FLAWED + " || !infiniband.bth", "frame.number"))
                .isEmpty();
    }

    /** With no port down, every message that a host sends is captured. */
    @Test
    void itCountsTheSameConnectionMessagesAsTheRun() throws Exception {
        JsonNode metrics = Product.run(
                        "scenarios/small-storm.yaml",
                        dir.resolve("restart"),
                        "--pcap",
                        dir.resolve("restart.pcap"),
                        "--set",
                        "duration=9900ms",
                        "--set",
                        "expect={}")
                .required("metrics");
        List<String> summaries = tshark("restart", "infiniband.mad.mgmtclass == 7", "_ws.col.Info");
        Map.of(
                        "cm.req",
                        "ConnectRequest",
                        "cm.rep",
                        "ConnectReply",
                        "cm.rtu",
                        "ReadyToUse",
                        "cm.rej",
                        "ConnectReject",
                        "cm.dreq",
                        "DisconnectRequest",
                        "cm.drep",
                        "DisconnectReply")
                .forEach((metric, name) -> {
                    long shown = summaries.stream()
                            .filter(summary -> summary.contains("CM: " + name))
                            .count();

                    assertThat(shown)
                            .as(name)
                            .isPositive()
                            .isEqualTo(metrics.required(metric).asLong());
                });
    }

    @Test
    void fieldsAreWhereWiresharkLooksForThem() throws Exception {
        assertThat(tshark("storm", "infiniband.cm.req", "infiniband.cm.req.serviceid.dport"))
                .containsOnly("0x1144");
        assertThat(tshark("storm", "infiniband.cm.req", "infiniband.cm.req.ip_cm.dip4"))
                .containsOnly("10.0.0.2", "10.0.0.3", "10.0.0.4");
        assertThat(tshark("storm", "infiniband.cm.req", "infiniband.cm.req.retrcount"))
                .containsOnly("0x06");
        assertThat(tshark(
                        "storm",
                        "infiniband.mad.method == 0x81 && infiniband.mad.status == 0 && infiniband.pathrecord.dlid",
                        "infiniband.pathrecord.rate"))
                .containsOnly("0x10");
        assertThat(tshark(
                        "storm",
                        "infiniband.mad.method == 2 && infiniband.portinfo.portstate",
                        "infiniband.portinfo.portstate"))
                .containsOnly("0x00", "0x03", "0x04");
        assertThat(tshark(
                        "storm",
                        "infiniband.mad.method == 0x81 && infiniband.nodeinfo.nodeguid",
                        "infiniband.nodeinfo.nodeguid"))
                .contains("0x0002c90300000020");
        assertThat(tshark("bulk", "infiniband.reth", "infiniband.reth.dmalen")).containsOnly("65536", "3393");
        assertThat(tshark("bulk", "infiniband.aeth", "infiniband.aeth.syndrome"))
                .containsOnly("31", "96");
    }

    @Test
    void packetsCarrySimulatedTime() throws Exception {
        assertThat(tshark("storm", "infiniband.cm.dreq.localcommid", "frame.time_epoch"))
                .first()
                .isEqualTo("6.000000000");
    }
}
