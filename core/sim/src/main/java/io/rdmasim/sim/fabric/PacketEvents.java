package io.rdmasim.sim.fabric;

import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.observe.Address;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.EthernetFrame;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.NeighbourMessage;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The events about one packet. Each says whose it is, as its headers tell. */
@SuppressWarnings("EnumOrdinal") // Indexes into the events' labels.
final class PacketEvents {
    private static final List<Field> WHOSE = List.of(
            Field.choice("packet", PacketKind.values()),
            Field.address("from"),
            Field.address("to"),
            Field.number("from_id"),
            Field.number("to_id"),
            Field.number("psn"));

    private static final EventType DROP = EventType.notable(
            "packet.drop", fields(Field.choice("reason", DropReason.values()), Field.number("fault")));
    private static final EventType DELAY =
            EventType.notable("packet.delay", fields(Field.time("added"), Field.number("fault")));
    private static final EventType SEND = EventType.detail("packet.send", fields(Field.number("bytes")));
    private static final EventType RECEIVE = EventType.detail("packet.receive", fields(Field.number("bytes")));

    /** The ids are a connection manager's, or queue pair numbers. */
    private record Parties(long from, long to, int fromId, int toId) {}

    private PacketEvents() {}

    static void dropped(Node node, Port port, Frame frame, DropReason reason) {
        node.recorder()
                .emitAll(
                        DROP,
                        values(
                                node,
                                port,
                                frame,
                                reason.ordinal(),
                                frame.doom == reason ? frame.doomedBy : Frame.NO_FAULT));
    }

    static void delayed(Node node, Port port, Frame frame, long added, int fault) {
        node.recorder().emitAll(DELAY, values(node, port, frame, added, fault));
    }

    static void sent(Node node, Port port, Frame frame) {
        trace(SEND, node, port, frame);
    }

    static void received(Node node, Port port, Frame frame) {
        trace(RECEIVE, node, port, frame);
    }

    /** The same for all packets of one kind on one connection. */
    static long flowOf(Node node, Frame frame) {
        Parties parties = partiesOf(node, frame);
        return LongStream.of(parties.from, parties.to, PacketKind.of(frame).ordinal(), parties.fromId, parties.toId)
                .reduce(Digest.EMPTY, Digest::fold);
    }

    private static void trace(EventType type, Node node, Port port, Frame frame) {
        if (node.recorder().isTracing() && frame.isEndToEnd()) {
            node.recorder().trace(type, values(node, port, frame, frame.wireLength()));
        }
    }

    /** The port, the first of {@code own}, whose packet it is, and the rest of {@code own}. */
    private static Field[] fields(Field... own) {
        return Stream.of(
                        Stream.of(Field.number("port"), own[0]),
                        WHOSE.stream(),
                        Stream.of(own).skip(1))
                .flatMap(part -> part)
                .toArray(Field[]::new);
    }

    private static long[] values(Node node, Port port, Frame frame, long... own) {
        Parties parties = partiesOf(node, frame);
        long[] values = {
            port.number(),
            own[0],
            PacketKind.of(frame).ordinal(),
            parties.from,
            parties.to,
            Integer.toUnsignedLong(parties.fromId),
            Integer.toUnsignedLong(parties.toId),
            frame instanceof Packet packet ? packet.psn : 0
        };
        return LongStream.concat(LongStream.of(values), LongStream.of(own).skip(1))
                .toArray();
    }

    private static Parties partiesOf(Node node, Frame frame) {
        if (!(frame instanceof Packet packet)) {
            NeighbourMessage message = (NeighbourMessage) ((EthernetFrame) frame).message();
            return new Parties(
                    Addresses.inEvents(message.sender(), node.topology()),
                    Addresses.inEvents(message.target(), node.topology()),
                    0,
                    0);
        }
        // A packet without a source LID gets no further than its own port.
        long from = packet.isRoce()
                ? Addresses.inEvents(packet.route().source(), node.topology())
                : packet.slid == Lid.NONE ? Address.ofNode(node.id()) : packet.slid;
        long to = packet.isRoce() ? Addresses.inEvents(packet.route().destination(), node.topology()) : packet.dlid;
        if (!packet.isMad() || Mad.in(packet).managementClass() != Mad.CLASS_CM) {
            return new Parties(from, to, packet.sourceQp, packet.destQp);
        }
        Mad mad = Mad.in(packet);
        return new Parties(from, to, CmMessage.senderIdOf(mad), CmMessage.receiverIdOf(mad));
    }
}
