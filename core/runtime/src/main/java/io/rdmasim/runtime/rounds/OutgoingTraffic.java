package io.rdmasim.runtime.rounds;

import io.rdmasim.api.Time;
import io.rdmasim.formats.codec.TrafficBatch;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.sim.wire.Frame;
import java.util.ArrayList;
import java.util.List;

/** The packets that wait to be sent to one shard. */
final class OutgoingTraffic {
    private final TrafficBatch batch = new TrafficBatch();
    private final List<LinkTraffic> links = new ArrayList<>();
    private long earliest = Time.NEVER;

    void add(Frame frame) {
        batch.add(frame);
        earliest = Math.min(earliest, frame.arrival());
    }

    /** Finishes the encoding, so that none of it is left for the hub to do while the spokes wait for their grants. */
    void pack() {
        batch.drain(links::add);
    }

    /** The first arrival among the packets, or {@link Time#NEVER}. */
    long earliest() {
        return earliest;
    }

    /** Moves the packed packets into a message. */
    RoundMessage moveTo(RoundMessage.Builder message) {
        message.addAllTraffic(links);
        links.clear();
        earliest = Time.NEVER;
        return message.build();
    }
}
