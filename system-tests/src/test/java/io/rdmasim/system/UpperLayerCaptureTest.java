package io.rdmasim.system;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.testing.TestFabric;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real tshark follows SDP, IPoIB and NVMe-oF from their connections' set-up to their data. */
@Tag("slow")
class UpperLayerCaptureTest {
    @TempDir
    Path dir;

    @BeforeAll
    static void installed() throws InterruptedException {
        Tshark.require();
    }

    private Path capture(String layer, String rest) throws Exception {
        TestFabric fabric = TestFabric.of("fabric: {topology: 'star:2', link_layer: " + layer + "}\n" + rest);
        fabric.run(3 * SECOND);
        Path file = dir.resolve("upper.pcap");
        fabric.writeCapture(file);
        assertThat(Tshark.read(
                        file,
                        Tshark.FLAWED,
                        "_ws.col.Info",
                        "-o",
                        "tcp.check_checksum:TRUE",
                        "-o",
                        "ip.check_checksum:TRUE"))
                .isEmpty();
        return file;
    }

    @Test
    void sdp() throws Exception {
        Path capture =
                capture("infiniband", "apps: [{app: netpipe, hosts: h1, to: h0, size: 6000, iters: 1, async: true}]");
        assertThat(String.join("\n", Tshark.read(capture, "infiniband_sdp", "_ws.col.Info")))
                .contains(
                        "ConnectRequest(SDP Hello)",
                        "ConnectReply(SDP HelloAck)",
                        "SDP Data",
                        "SDP SrcAvail",
                        "SDP RdmaRdCompl",
                        "SDP DisConn");
        assertThat(Tshark.read(capture, "infiniband.cm.req", "infiniband_sdp.hh.localrcvsz"))
                .containsExactly("16384");
    }

    @ParameterizedTest
    @CsvSource({"datagram, 100", "connected, 4"})
    void ipoib(String mode, String opcode) throws Exception {
        Path capture = capture("infiniband", """
            machines: [{hosts: all, ipoib: {mode: %s}}]
            apps: [{app: netperf, hosts: h1, to: h0, start: 1ms, length: 200us, size: 1000, socket_size: 4KiB}]
            """.formatted(mode));
        assertThat(Tshark.read(capture, "arp.hw.type == 32", "arp.dst.proto_ipv4"))
                .containsExactly("10.0.0.1", "10.0.0.2");
        assertThat(Tshark.read(capture, "tcp.len > 0", "infiniband.bth.opcode")).containsOnly(opcode);
        assertThat(Tshark.read(capture, "tcp.flags.syn == 1 || tcp.flags.fin == 1", "tcp.flags"))
                .containsExactly("0x0002", "0x0012", "0x0011", "0x0011");
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void nvmeOverFabrics(String layer) throws Exception {
        Path capture = capture(
                layer, "apps: [{app: nvmeof-target, hosts: h0}, {app: nvmeof-host, hosts: h1, to: h0, rate_iops: 5}]");
        assertThat(String.join("\n", Tshark.read(capture, "nvme-rdma", "_ws.col.Info")))
                .contains(
                        "NVMeOF CQE for Connect",
                        "Property Set Controller Configuration",
                        "Data for Identify Controller",
                        "CQE for Keep Alive",
                        "CQE for Read",
                        "CQE for Write");
        assertThat(Tshark.read(capture, "nvme.fabrics.cmd.connect.data.subnqn", "nvme.fabrics.cmd.connect.data.subnqn"))
                .containsOnly("nqn.2016-06.io.spdk:cnode1");
    }
}
