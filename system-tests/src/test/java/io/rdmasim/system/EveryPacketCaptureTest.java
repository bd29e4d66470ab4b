package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.wire.Opcode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real tshark reads every kind of packet, in every framing. */
@Tag("slow")
class EveryPacketCaptureTest {
    /** The apps add datagrams and the connection managers' messages. */
    private static final String SCENARIO = """
            fabric: {topology: 'star:4', %s}
            machines: [{device: %s}]
            apps:
              - {app: rping, hosts: h0, to: h3, count: 2, start: 1ms}
              - {app: ud-pingpong, hosts: h0, to: h3, iters: 2, start: 1ms}
            """;

    @TempDir
    Path dir;

    @BeforeAll
    static void installed() throws InterruptedException {
        Tshark.require();
    }

    private Path capture(String fabric, String device, int gidIndex) throws IOException {
        Path file = dir.resolve("all.pcap");
        EveryPacket.capture(SCENARIO.formatted(fabric, device), gidIndex, file);
        return file;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            link_layer: infiniband     | hca | -1 | infiniband.lrh.lnh == 2
            link_layer: infiniband     | rxe | 0  | infiniband.grh
            link_layer: roce           | rxe | 1  | ip && udp.dstport == 4791
            link_layer: roce, ip: ipv6 | rxe | 2  | ipv6 && udp.dstport == 4791
            link_layer: roce           | hca | 0  | eth.type == 0x8915 && infiniband.grh
            """)
    void everyOpcodeIsDecodedAndNothingIsMalformed(String fabric, String device, int gidIndex, String framing)
            throws Exception {
        Path capture = capture(fabric, device, gidIndex);
        // RoCE v2 leaves the UDP checksum 0, over IPv6 too: the ICRC does its job.
        assertThat(Tshark.read(
                        capture,
                        Tshark.FLAWED + " || !(infiniband.bth || arp || icmpv6 || igmp)",
                        "_ws.col.Info",
                        "-o",
                        "ip.check_checksum:TRUE",
                        "-o",
                        "udp.ignore_ipv6_zero_checksum:TRUE"))
                .isEmpty();
        assertThat(Tshark.read(capture, "infiniband.bth", "infiniband.bth.opcode"))
                .containsAll(Stream.of(Opcode.values())
                        .filter(opcode -> opcode != Opcode.CNP)
                        .map(opcode -> String.valueOf(opcode.code()))
                        .toList());
        assertThat(Tshark.read(capture, "infiniband.atomiceth && " + framing, "infiniband.atomiceth.swapdt"))
                .containsExactly("5", "2");
        assertThat(Tshark.read(capture, "infiniband.immdt", "infiniband.immdt", "-E", "occurrence=l"))
                .containsOnly("00000007");
        assertThat(Tshark.read(capture, "infiniband.mad.mgmtclass == 7", "infiniband.mad.attributeid"))
                .as("SIDR")
                .contains("0x0017", "0x0018");
    }

    @Test
    void aJoinOnInfinibandGoesToTheAdministratorAndTheSwitches() throws Exception {
        Path capture = capture("link_layer: infiniband", "hca", -1);
        assertThat(Tshark.read(
                        capture,
                        "infiniband.mad.method == 0x81 && infiniband.mcmemberrecord.mgid",
                        "infiniband.mcmemberrecord.mlid"))
                .containsOnly("0xc000");
        assertThat(Tshark.read(capture, "infiniband.bth.destqp == 0xffffff", "infiniband.lrh.dlid"))
                .containsOnly("49152");
        assertThat(Tshark.read(capture, "infiniband.mad.mgmtclass == 0x81", "infiniband.mad.attributeid"))
                .contains("0x001b");
    }

    @Test
    void neighboursAndGroupsOnEthernetUseTheUsualProtocols() throws Exception {
        Path capture = capture("link_layer: roce", "rxe", 1);
        assertThat(Tshark.read(capture, "arp", "_ws.col.Info"))
                .contains("Who has 10.0.0.4? Tell 10.0.0.1", "10.0.0.4 is at 02:00:00:00:00:04");
        assertThat(Tshark.read(capture, "igmp.checksum.status == good", "igmp.maddr"))
                .containsExactly("239.1.2.3", "239.1.2.3");
        assertThat(Tshark.read(capture, "infiniband.bth.destqp == 0xffffff", "eth.dst"))
                .containsOnly("01:00:5e:01:02:03");
        assertThat(Tshark.read(
                        capture("link_layer: roce, ip: ipv6", "rxe", 2),
                        "icmpv6.checksum.status == good",
                        "icmpv6.type"))
                .containsOnly("135", "136");
    }
}
