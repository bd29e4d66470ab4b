package io.rdmasim.formats.codec;

import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.PacketList;
import io.rdmasim.proto.PacketRecord;
import io.rdmasim.sim.wire.Frame;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Collects frames by their two nodes. A frame is encoded at once, because it may be changed on its next hop. */
public final class TrafficBatch {
    private record Sent(int source, int destination, PacketRecord packet) {}

    private static final Comparator<Sent> BY_LINK =
            Comparator.comparingLong(sent -> (long) sent.source << Integer.SIZE | sent.destination);

    private final List<Sent> frames = new ArrayList<>();

    public void add(Frame frame) {
        frames.add(new Sent(frame.source(), frame.destination(), PacketCodec.encode(frame)));
    }

    public int size() {
        return frames.size();
    }

    /** Passes on each link's frames, in the order in which they were added, and forgets them. */
    public void drain(Consumer<LinkTraffic> consumer) {
        frames.sort(BY_LINK);
        for (int from = 0, to = 0; from < frames.size(); from = to) {
            Sent first = frames.get(from);
            PacketList.Builder group = PacketList.newBuilder();
            for (; to < frames.size() && BY_LINK.compare(first, frames.get(to)) == 0; to++) {
                group.addPackets(frames.get(to).packet);
            }
            consumer.accept(LinkTraffic.newBuilder()
                    .setSourceNode(first.source)
                    .setDestinationNode(first.destination)
                    .setPackets(group.build().toByteString())
                    .build());
        }
        frames.clear();
    }
}
