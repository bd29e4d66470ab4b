package io.rdmasim.sim.fabric;

import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.EthernetFrame;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.NeighbourMessage;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketKind;
import java.util.stream.LongStream;

/** Emits the events about single packets. Each event identifies the packet's flow by its headers. */
final class PacketEvents {
    private PacketEvents() {}

    static void dropped(Node node, Port port, Frame frame, DropReason reason) {
        int fault = frame.dropReason == reason ? frame.dropFault : Frame.NO_FAULT;
        node.recorder()
                .emit(new PacketEvent.Dropped(
                        node.now(), node.id(), port.number(), reason, headersOf(node, frame), fault));
    }

    static void delayed(Node node, Port port, Frame frame, long added, int fault) {
        node.recorder()
                .emit(new PacketEvent.Delayed(
                        node.now(), node.id(), port.number(), added, headersOf(node, frame), fault));
    }

    static void duplicated(Node node, Port port, Frame frame, int fault) {
        PacketEvent.Headers headers = headersOf(node, frame);
        if (headers.isData() && !headers.isRc()) {
            node.recorder().emit(new PacketEvent.Duplicated(node.now(), node.id(), port.number(), headers, fault));
        }
    }

    static void sent(Node node, int port, Frame frame) {
        if (node.recorder().isTracing() && frame.isEndToEnd()) {
            node.recorder()
                    .emit(new PacketEvent.Sent(
                            node.now(), node.id(), port, frame.wireLength(), headersOf(node, frame)));
        }
    }

    static void received(Node node, int port, Frame frame) {
        if (node.recorder().isTracing() && frame.isEndToEnd()) {
            node.recorder()
                    .emit(new PacketEvent.Received(
                            node.now(), node.id(), port, frame.wireLength(), headersOf(node, frame)));
        }
    }

    /** A number that is the same for all packets of one kind on one connection. */
    static long flowOf(Node node, Frame frame) {
        PacketEvent.Headers headers = headersOf(node, frame);
        return LongStream.of(headers.from(), headers.to(), headers.fromId(), headers.toId())
                .reduce(Digest.fold(Digest.EMPTY, headers.kind().name()), Digest::fold);
    }

    private static PacketEvent.Headers headersOf(Node node, Frame frame) {
        PacketKind kind = PacketKind.of(frame);
        if (!(frame instanceof Packet packet)) {
            NeighbourMessage message = (NeighbourMessage) ((EthernetFrame) frame).message();
            return new PacketEvent.Headers(
                    kind,
                    Addresses.inEvents(message.sender(), node.topology()),
                    Addresses.inEvents(message.target(), node.topology()),
                    0,
                    0,
                    0);
        }
        // A packet without a source LID never leaves its own port, so this node must be its sender.
        long from = packet.isRoce()
                ? Addresses.inEvents(packet.route().source(), node.topology())
                : packet.slid == Lid.NONE ? Address.ofNode(node.id()) : packet.slid;
        long to = packet.isRoce() ? Addresses.inEvents(packet.route().destination(), node.topology()) : packet.dlid;
        if (!packet.isMad() || Mad.in(packet).managementClass() != Mad.CLASS_CM) {
            return new PacketEvent.Headers(kind, from, to, packet.sourceQp, packet.destQp, packet.psn);
        }
        Mad mad = Mad.in(packet);
        return new PacketEvent.Headers(
                kind, from, to, CmMessage.senderIdOf(mad), CmMessage.receiverIdOf(mad), packet.psn);
    }
}
