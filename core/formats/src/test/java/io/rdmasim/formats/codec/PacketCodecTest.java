package io.rdmasim.formats.codec;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PacketCodecTest {
    @Property(tries = 200, seed = "1")
    void everyFieldSurvives(@ForAll long seed, @ForAll Opcode opcode) throws InvalidProtocolBufferException {
        SplittableRandom random = new SplittableRandom(seed);
        Packet packet = new Packet(opcode, random.nextInt(1 << 16), random.nextInt(1 << 16), random.nextInt(1 << 24));
        packet.address(
                random.nextInt(50_000),
                random.nextLong(1L << 40),
                random.nextInt(50_000),
                random.nextInt(255),
                random.nextLong(SECOND, 1L << 62));
        packet.sentAt = random.nextLong(SECOND);
        packet.psn = random.nextInt(1 << 24);
        packet.ackRequest = random.nextBoolean();
        packet.qkey = random.nextInt();
        packet.sourceQp = random.nextInt(1 << 24);
        packet.remoteAddress = random.nextLong();
        packet.rkey = random.nextInt();
        packet.dmaLength = random.nextInt();
        packet.syndrome = random.nextInt(256);
        packet.msn = random.nextInt(1 << 24);
        packet.immediate = random.nextInt();
        packet.pkey = random.nextInt(1 << 16);
        packet.solicited = random.nextBoolean();
        packet.migrated = random.nextBoolean();
        packet.sourceMac = random.nextLong(1L << 48);
        packet.destinationMac = random.nextLong(1L << 48);
        packet.serviceLevel = random.nextInt(16);
        packet.lane = random.nextInt(16);
        packet.hops = random.nextInt(64);
        packet.ipId = random.nextInt(1 << 16);
        packet.ecn = random.nextInt(4);
        packet.atomic = opcode.isAtomic() || opcode.hasOldValue()
                ? new Packet.Atomic(random.nextLong(), random.nextLong())
                : null;
        packet.global = random.nextBoolean()
                ? null
                : new GlobalRoute(
                        List.of(GidEntry.Type.values()).get(random.nextInt(3)),
                        new Gid(random.nextLong(), random.nextLong()),
                        new Gid(random.nextLong(), random.nextLong()),
                        random.nextInt(1 << 20),
                        random.nextInt(256),
                        random.nextInt(256),
                        random.nextInt(1 << 16));
        packet.dropReason = random.nextBoolean() ? DropReason.LOSS : null;
        Payload pattern = Payload.pattern(random.nextLong(), random.nextLong(1L << 40), random.nextInt(1, 300));
        packet.payload = random.nextBoolean() ? pattern : Payload.wrap(pattern.toArray());

        List<Frame> decoded = new ArrayList<>();
        TrafficBatch batch = new TrafficBatch();
        batch.add(packet);
        List<LinkTraffic> traffic = new ArrayList<>();
        batch.drain(traffic::add);
        PacketCodec.decode(traffic.get(0), decoded::add);
        assertThat(decoded).singleElement().usingRecursiveComparison().isEqualTo(packet);
        assertThat(packet.copy())
                .usingRecursiveComparison()
                .ignoringFields("time", "order", "destination", "port", "sentAt", "dropReason")
                .isEqualTo(packet);
    }
}
