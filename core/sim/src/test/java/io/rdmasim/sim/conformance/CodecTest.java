package io.rdmasim.sim.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.IpCmHeader;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketDecoder;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Qpn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Against the bytes that two kernels sent. */
class CodecTest {
    private static List<byte[]> recordedFrames() throws IOException {
        List<byte[]> frames = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Recording.FOLDER)) {
            for (Path capture : files.filter(file -> file.toString().endsWith(".pcap"))
                    .sorted()
                    .toList()) {
                Recording.frames(capture).forEach(frame -> frames.add(frame.bytes()));
            }
        }
        return frames;
    }

    @Test
    void everyPacketEncodesBackToItsBytes() throws IOException {
        assertThat(recordedFrames())
                .hasSizeGreaterThan(1500)
                .allSatisfy(
                        frame -> assertThat(PacketDecoder.roce(frame).encode()).isEqualTo(frame));
    }

    @Test
    void soDoesEveryConnectionMessageFromItsFields() throws IOException {
        List<Mad> mads = recordedFrames().stream()
                .map(PacketDecoder::roce)
                .filter(Packet::isMad)
                .map(Mad::in)
                .toList();
        assertThat(mads).hasSizeGreaterThan(100).allSatisfy(mad -> {
            CmMessage message = CmMessage.decode(mad);
            assertThat(message.encode(mad.transactionId()).payload().toArray())
                    .isEqualTo(mad.payload().toArray());
            if (message instanceof CmReq request) {
                Payload data = request.privateData();
                assertThat(IpCmHeader.decode(data).followedBy(IpCmHeader.consumerData(data)))
                        .isEqualTo(data);
            }
        });
    }

    /** From the BTH on, only its reserved byte is not covered. */
    @Test
    void theIcrcCatchesEveryFlippedBitThatItCovers() throws IOException {
        byte[] frame = Recording.frames(Recording.FOLDER.resolve("b-atomics.pcap"))
                .get(0)
                .bytes();
        int bth = 14 + 20 + 8;
        for (int bit = bth * 8; bit < frame.length * 8; bit++) {
            byte[] damaged = frame.clone();
            damaged[bit / 8] ^= (byte) (1 << bit % 8);
            if (bit / 8 == bth + 4) {
                assertThat(PacketDecoder.roce(damaged).encode()).isEqualTo(frame);
            } else {
                assertThatThrownBy(() -> PacketDecoder.roce(damaged)).hasMessageContaining("ICRC");
            }
        }
    }

    @Test
    void udpPortsFollowFromFlowLabelsAndQueuePairs() throws IOException {
        List<Packet> managed = new Recording("a-connect")
                .packets().stream().map(Recording.Seen::packet).toList();
        GlobalRoute route = managed.get(0).route();
        int label = ((CmReq) CmMessage.decode(Mad.in(managed.get(0)))).path().flowLabel();
        GlobalRoute labelled = new GlobalRoute(route.type(), route.source(), route.destination(), label, 0, 64, 0);
        assertThat(route.from(Qpn.GSI).udpPort()).isEqualTo(route.udpPort());
        assertThat(labelled.between(0x13, 0x413).udpPort())
                .isEqualTo(managed.get(3).route().udpPort());

        List<Recording.Seen> byHand = new Recording("b-send-zero").packets();
        assertThat(route.between(byHand.get(1).packet().destQp, byHand.get(0).packet().destQp)
                        .udpPort())
                .isEqualTo(byHand.get(0).packet().route().udpPort());
        Packet datagram = new Recording("b-ud-send").packets().get(0).packet();
        assertThat(route.from(datagram.sourceQp).udpPort())
                .isEqualTo(datagram.route().udpPort());
    }
}
