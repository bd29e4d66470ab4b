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
        Managers managers,
        SubnetCauses subnet,
        PacketCauses packets,
        CauseTracer tracer) {
    static Inquiry of(Topology topology, List<Event> events) {
        History history = new History(topology, events);
        NodeFaults faults = new NodeFaults(history);
        Managers managers = new Managers(history, faults);
        Outages outages = new Outages(history, topology, faults, managers);
        SubnetCauses subnet = new SubnetCauses(history, topology, faults, outages, managers);
        PacketCauses packets =
                new PacketCauses(history, new PauseCauses(history, topology, faults), faults, outages, subnet);
        return new Inquiry(
                topology,
                history,
                faults,
                outages,
                managers,
                subnet,
                packets,
                new CauseTracer(history, topology, faults, outages, subnet, packets));
    }
}
