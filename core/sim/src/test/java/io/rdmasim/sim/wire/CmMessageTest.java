package io.rdmasim.sim.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against captures of a real kernel. They are RoCE, but the MADs in them are the same. */
class CmMessageTest {
    private static final int ICRC_BYTES = 4;
    /** Ethernet, IPv4, UDP and BTH. */
    private static final int OPCODE_AT = 14 + 20 + 8;

    @Test
    void readsWhatLinuxSends() throws IOException {
        List<CmMessage> messages = mads("a-slow-accept-mra").stream()
                .map(CmMessage::decode)
                .distinct()
                .toList();
        CmReq request = (CmReq) messages.get(0);
        assertThat(request)
                .usingRecursiveComparison()
                .ignoringFields("localGuid", "path", "privateData")
                .isEqualTo(new CmReq(
                        0x0526f31a,
                        IpCmHeader.serviceId(7471),
                        0,
                        0x14,
                        20,
                        0xb103d0,
                        20,
                        5,
                        1024,
                        6,
                        15,
                        request.path(),
                        Payload.EMPTY));
        assertThat(request.path().ackTimeout()).isEqualTo(19);
        assertThat(request.privateData().slice(IpCmHeader.BYTES, 5).toArray())
                .asString(UTF_8)
                .isEqualTo("hello");
        assertThat(messages.get(2))
                .usingRecursiveComparison()
                .ignoringFields("localGuid", "privateData")
                .isEqualTo(new CmRep(0x44196af8, 0x0526f31a, 0x414, 0x8ca7b9, 15, 4, 0, Payload.EMPTY));
        assertThat(messages)
                .containsSubsequence(
                        new CmMra(0x44196af8, 0x0526f31a, CmMessage.ANSWERS_REQ, 24),
                        new CmRtu(0x0526f31a, 0x44196af8),
                        new CmDreq(0x0526f31a, 0x44196af8, 0x414),
                        new CmDrep(0x44196af8, 0x0526f31a));
    }

    /** REQ and REP are left to the next test: Linux's have fields for RDMA READ and for RoCE that ours lack. */
    @ParameterizedTest
    @ValueSource(strings = {"a-slow-accept-mra", "c-reject", "c-silent-peer"})
    void writesTheSameBytesAsLinux(String capture) throws IOException {
        List<Mad> others = mads(capture).stream()
                .filter(mad -> mad.attribute() != CmReq.ATTRIBUTE && mad.attribute() != CmRep.ATTRIBUTE)
                .toList();
        assertThat(others)
                .isNotEmpty()
                .allSatisfy(mad -> assertThat(CmMessage.decode(mad).encode(mad.transactionId()).bytes)
                        .isEqualTo(mad.bytes));
    }

    @Test
    void readsBackWhatItWrites() throws IOException {
        assertThat(mads("a-slow-accept-mra"))
                .hasSize(7)
                .map(CmMessage::decode)
                .allSatisfy(message ->
                        assertThat(CmMessage.decode(message.encode(1))).isEqualTo(message));
    }

    private static List<Mad> mads(String capture) throws IOException {
        try (InputStream in = CmMessageTest.class.getResourceAsStream("/linux/" + capture + ".pcap")) {
            ByteBuffer file = ByteBuffer.wrap(in.readAllBytes())
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .position(24);
            List<Mad> mads = new ArrayList<>();
            while (file.hasRemaining()) {
                byte[] frame = new byte[file.getInt(file.position() + 8)];
                file.position(file.position() + 16).get(frame);
                if (frame[OPCODE_AT] == Opcode.UD_SEND_ONLY.code()) {
                    mads.add(new Mad(Arrays.copyOfRange(
                            frame, frame.length - ICRC_BYTES - Mad.BYTES, frame.length - ICRC_BYTES)));
                }
            }
            return mads;
        }
    }
}
