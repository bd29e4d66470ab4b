package io.rdmasim.sim.wire;

import static io.rdmasim.api.Time.MICROSECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WireTest {
    /** The worked example of the InfiniBand specification's section on CRCs: an RDMA WRITE Only of 14 bytes. */
    @Test
    void checksumsMatchTheSpecificationsExample() {
        byte[] frame = HexFormat.of()
                .parseHex("7012375c000e17d2" + "0a2024870087b1b3000dec2a" + "01710a1c015d400238f27a050000000e"
                        + "bb884d85fd5cfba4728bc0690ed40000" + "000000000000");
        ByteBuffer checksums = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
        checksums.putInt(frame.length - 6, Crc.invariant(frame, frame.length - 6));
        checksums.putShort(frame.length - 2, Crc.variant(frame, frame.length - 2));
        assertThat(HexFormat.of().formatHex(frame)).endsWith("9625b75a" + "45fa");
    }

    @Test
    void aWriteIsLaidOutAndPadded() {
        Packet packet = new Packet(Opcode.RC_WRITE_ONLY, 0x17d2, 0x375c, 0x87b1b3);
        packet.psn = 0x0dec2a;
        packet.ackRequest = true;
        packet.remoteAddress = 0x01710a1c015d4002L;
        packet.rkey = 0x38f27a05;
        packet.dmaLength = 2;
        packet.payload = Payload.wrap(new byte[] {1, 2});
        assertThat(HexFormat.of().formatHex(PacketEncoder.encode(packet)))
                .hasSize(2 * 46)
                .startsWith("0002375c000b17d2" + "0a60ffff0087b1b3800dec2a" + "01710a1c015d400238f27a0500000002"
                        + "01020000");
    }

    @ParameterizedTest
    @CsvSource({
        "0,655360",
        "1,10",
        "2,20",
        "3,30",
        "4,40",
        "5,60",
        "12,640",
        "13,960",
        "24,40960",
        "25,61440",
        "31,491520"
    })
    void rnrTimerCodes(int code, long micros) {
        assertThat(Syndrome.rnrWait(Syndrome.rnrNak(code))).isEqualTo(micros * MICROSECOND);
    }

    @Property(tries = 200, seed = "1")
    void psnDistanceSurvivesTheWrap(
            @ForAll @IntRange(max = Psn.MASK) int psn,
            @ForAll @IntRange(min = -(1 << 23), max = (1 << 23) - 1) int ahead) {
        assertThat(Psn.distance(Psn.plus(psn, ahead), psn)).isEqualTo(ahead);
    }

    @Test
    void theCopyOfADirectedSmpAdvancesByItself() {
        Packet packet = Packet.carrying(
                Smp.departing(Smp.directed(
                        DirectedRoute.LOCAL.then(1).then(7).then(3), Mad.GET, 9, Smp.NODE_INFO, 0, Payload.EMPTY)),
                Lid.PERMISSIVE,
                Lid.PERMISSIVE);
        Packet copy = packet.copy();
        assertThat(Smp.nextPort(Smp.received(packet, 20))).isEqualTo(7);
        assertThat(Smp.nextPort(Smp.received(copy, 20))).isEqualTo(7);
    }

    @Test
    void aDirectedSmpRetracesItsPath() {
        Mad smp = Smp.departing(
                Smp.directed(DirectedRoute.LOCAL.then(1).then(7).then(3), Mad.GET, 9, Smp.NODE_INFO, 0, Payload.EMPTY));
        List<Integer> exits = new ArrayList<>();
        for (int inPort = 20; !Smp.hasArrived(smp); inPort++) {
            exits.add(Smp.nextPort(smp));
            smp = Smp.received(Packet.carrying(smp, Lid.PERMISSIVE, Lid.PERMISSIVE), inPort);
        }
        for (smp = Smp.departing(Smp.response(smp, Mad.STATUS_OK, Payload.EMPTY));
                !Smp.hasArrived(smp);
                smp = Smp.received(Packet.carrying(smp, Lid.PERMISSIVE, Lid.PERMISSIVE), 99)) {
            exits.add(Smp.nextPort(smp));
        }
        assertThat(exits).containsExactly(1, 7, 3, 22, 21, 20);
    }

    @ParameterizedTest
    @CsvSource({"4,QDR,7", "4,FDR,12", "4,EDR,16", "4,HDR,17", "1,SDR,2", "2,HDR,16", "12,DDR,8", "4,NDR,21", "4,XDR,23"
    })
    void portInfoCarriesTheRate(int lanes, LaneSpeed speed, int pathRate) {
        PortInfo info = PortInfo.decode(
                PortInfo.ofHardware(LinkRate.of(lanes, speed), 2048, 4).encode());
        assertThat(List.of(info.rate(), info.mtu(), info.dataLanes()))
                .containsExactly(LinkRate.of(lanes, speed), 2048, 4);
        assertThat(info.rate().pathRateCode()).isEqualTo(pathRate);
    }
}
