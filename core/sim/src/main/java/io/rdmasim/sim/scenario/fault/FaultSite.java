package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.subnet.SubnetService;
import java.util.Collection;

/** One node, as a fault sees it during one batch of one repetition. */
public interface FaultSite {
    /** Tells this batch from every other of the run, so that what it does can be lifted by itself. */
    int id();

    /** The fault's place in the scenario. */
    int index();

    /** False if the node is only at the far end of a target's cable. */
    boolean isTarget();

    Node node();

    /** The node, for a fault whose targets are hosts. */
    default Hca adapter() {
        return (Hca) node();
    }

    /** The machine that holds the {@link #adapter}. */
    default Host host() {
        return adapter().host();
    }

    /** The node's subnet manager, for a fault whose targets are managers. */
    SubnetService manager();

    /** This node's ends of the cables that the fault acts on. */
    Collection<LinkEnd> cables();

    /** Has each packet that the node sends on those cables meet {@code packetFault} with probability {@code rate}. */
    default void impair(LinkEnd.PacketFault packetFault, double rate, long delay, long jitter) {
        cables().forEach(end -> end.impair(new LinkEnd.Impairment(id(), index(), delay, jitter, packetFault, rate)));
    }

    /** Takes a target's power away, and so darkens both ends of its cables. */
    default void powerOff() {
        if (isTarget()) {
            node().powerOff();
        }
        cables().forEach(end -> end.powerOff(id()));
    }

    default void powerOn() {
        if (isTarget()) {
            node().powerOn();
        }
    }
}
