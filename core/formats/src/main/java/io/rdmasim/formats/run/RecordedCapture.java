package io.rdmasim.formats.run;

import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.wire.Ethernet;
import io.rdmasim.sim.wire.EthernetFrame;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Packet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A capture from the recorded packets alone, for a run that cannot be executed again. */
public final class RecordedCapture {
    private RecordedCapture() {}

    /** Returns the packets that these hosts sent between two times, and the signals of congestion that they got, in the order of time. */
    public static List<Observation.Capture> of(RecordedTraffic traffic, BitSet hosts, long from, long until) {
        Set<Integer> shards = hosts.stream().mapToObj(traffic.map()::shardOf).collect(Collectors.toSet());
        List<Frame> sent = new ArrayList<>();
        List<Frame> signals = new ArrayList<>();
        for (int shard = 0; shard < traffic.map().count(); shard++) {
            try (RecordedTraffic.Inbox inbox =
                    traffic.inbox(shard, shards.contains(shard) ? any -> true : shards::contains)) {
                for (LinkTraffic link = inbox.next(); link != null; link = inbox.next()) {
                    if (hosts.get(link.getSourceNode())) {
                        inbox.decode(link).stream()
                                .filter(frame -> (frame instanceof Packet || frame instanceof EthernetFrame)
                                        && frame.sentAt >= from
                                        && frame.sentAt <= until)
                                .forEach(sent::add);
                    } else if (hosts.get(link.getDestinationNode())) {
                        inbox.decode(link).stream()
                                .filter(frame -> Ethernet.signalsCongestion(frame)
                                        && frame.dropReason == null
                                        && frame.arrival() >= from
                                        && frame.arrival() <= until)
                                .forEach(signals::add);
                    }
                }
            }
        }
        sent.sort(Comparator.<Frame>comparingLong(frame -> frame.sentAt)
                .thenComparingInt(Frame::source)
                .thenComparingLong(Frame::sequence));
        List<Observation.Capture> captures = new ArrayList<>();
        for (int index = 0; index < sent.size(); index++) {
            Frame frame = sent.get(index);
            if (index == 0 || !isCopy(sent.get(index - 1), frame)) {
                captures.add(new Observation.Capture(frame.sentAt, frame.source(), frame.encode()));
            }
        }
        signals.forEach(
                frame -> captures.add(new Observation.Capture(frame.arrival(), frame.destination(), frame.encode())));
        captures.sort(Observation.TIMELINE);
        return captures;
    }

    /**
     * Tells whether a frame is the copy that a {@code duplicate} fault made. The copy arises on the cable, so a capture
     * at the port does not have it.
     */
    private static boolean isCopy(Frame earlier, Frame frame) {
        return earlier.source() == frame.source()
                && earlier.sentAt == frame.sentAt
                && earlier.destination() == frame.destination()
                && earlier.fingerprint() == frame.fingerprint();
    }
}
