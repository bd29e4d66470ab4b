package io.rdmasim.sim.event;

import java.util.Comparator;

/** Something that a node did at an instant: an event, or the sending of a captured frame. */
public sealed interface Observation permits Event, Observation.Capture {
    /** The order of every record. A stable sort by it gives the same sequence however the run was divided. */
    Comparator<Observation> TIMELINE = (one, other) -> {
        int byTime = Long.compare(one.time(), other.time());
        return byTime != 0 ? byTime : Integer.compare(one.node(), other.node());
    };

    /** In picoseconds since the start of the run. */
    long time();

    /** The node's number in the topology. */
    int node();

    /** A frame leaving a host's port: from its LRH to its VCRC, or an Ethernet one without its FCS. */
    @SuppressWarnings("ArrayRecordComponent") // Written out once, never compared.
    record Capture(long time, int node, byte[] bytes) implements Observation {}
}
