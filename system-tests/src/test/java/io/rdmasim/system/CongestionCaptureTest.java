package io.rdmasim.system;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.testing.TestFabric;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the real tshark makes of traffic classes, marks, CNPs and pause frames. */
class CongestionCaptureTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource({"ipv4, ip.dsfield", "ipv6, ipv6.tclass"})
    void tsharkDecodesThemAll(String ip, String field) throws Exception {
        Tshark.require();
        TestFabric fabric = TestFabric.of("""
                fabric: {topology: 'star:4', link_layer: roce, rate: 10Gbps, ip: %s, buffer: 16KiB, lossless_priorities: 3, ecn: {min: 8KB, max: 16KB}}
                apps: [{app: write-bw, hosts: 'h[1-3]', to: h0, bytes: 1MB, qp: {traffic_class: 104}}]
                """.formatted(ip));
        fabric.run(SECOND);
        Path capture = dir.resolve("congestion.pcap");
        fabric.writeCapture(capture);

        assertThat(Tshark.read(
                        capture,
                        Tshark.FLAWED,
                        "_ws.col.Info",
                        "-o",
                        "ip.check_checksum:TRUE",
                        "-o",
                        "udp.ignore_ipv6_zero_checksum:TRUE"))
                .isEmpty();
        assertThat(Tshark.read(capture, "infiniband.bth.opcode == 7", field + ".dscp", "-e", field + ".ecn"))
                .containsOnly("26\t2", "26\t3");
        assertThat(Tshark.read(capture, field + ".ecn == 3", "frame.number"))
                .hasSize((int) fabric.metric("ecn.marked"));
        // The UDP length covers its header, the BTH, 16 reserved bytes and the ICRC. BECN is in the byte that tshark
        // calls reserved.
        assertThat(Tshark.read(
                        capture,
                        "infiniband.bth.opcode == 0x81",
                        field + ".dscp",
                        "-e",
                        "udp.length",
                        "-e",
                        "infiniband.reserved",
                        "-e",
                        "infiniband.bth.psn"))
                .hasSize((int) fabric.metric("cnp.sent"))
                .containsOnly("48\t40\t40\t0");
        assertThat(Tshark.read(
                        capture,
                        "macc.opcode == 0x0101",
                        "macc.cbfc.enbv",
                        "-e",
                        "macc.cbfc.pause_time.c0",
                        "-e",
                        "macc.cbfc.pause_time.c3"))
                .hasSize(2 * (int) fabric.metric("pfc.pauses"))
                .containsOnly("0x0008\t0\t65535", "0x0008\t0\t0");
    }
}
