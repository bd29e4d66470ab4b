package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.fabric.Topology;
import java.util.List;

/** The indexed record of one run, and the tracers of causes that all rules share. */
record Inquiry(
        Topology topology,
        History history,
        NodeFaults faults,
        Outages outages,
        PacketCauses packets,
        CauseTracer tracer) {
    static Inquiry of(Topology topology, List<Event> events) {
        History history = new History(topology, events);
        NodeFaults faults = new NodeFaults(history);
        Outages outages = new Outages(history, topology);
        PacketCauses packets = new PacketCauses(history, topology, faults, outages);
        return new Inquiry(
                topology,
                history,
                faults,
                outages,
                packets,
                new CauseTracer(history, topology, faults, outages, packets));
    }
}
