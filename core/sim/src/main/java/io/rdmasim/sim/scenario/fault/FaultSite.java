package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.subnet.SubnetService;
import java.util.Collection;

/** One node, as a fault sees it during one batch of one repetition. */
public interface FaultSite {
    /**
     * Returns an id that is unique to this batch in the run, so that its effect can be undone without touching
     * another's.
     */
    int id();

    /** Returns the fault's index in the scenario. */
    int index();

    /** Tells whether the node is a target. It is not if it is only at the far end of a target's cable. */
    boolean isTarget();

    Node node();

    Fabric fabric();

    /** Has something undone when the fault ends on this node. */
    void atEnd(Runnable undo);

    /** Returns the node as an adapter. Call it only for a fault whose targets are hosts. */
    default Hca adapter() {
        return (Hca) node();
    }

    /** Returns the machine that holds the {@link #adapter}. */
    default Host host() {
        return adapter().host();
    }

    /** Returns the node's subnet manager. Call it only for a fault whose targets are managers. */
    SubnetService manager();

    /** Returns this node's ends of the cables that the fault acts on. */
    Collection<LinkEnd> cables();

    /**
     * Impairs the packets that the node sends on the {@link #cables}. Each suffers {@code packetFault} with probability
     * {@code rate}.
     */
    default void impair(LinkEnd.PacketFault packetFault, double rate, long delay, long jitter) {
        cables().forEach(end -> end.impair(new LinkEnd.Impairment(id(), index(), delay, jitter, packetFault, rate, 0)));
    }

    /** Powers a target off, and takes down the node's ends of the {@link #cables}. */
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
