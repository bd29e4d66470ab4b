package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.MICROSECOND;

import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Smp;

/** A node that a subnet manager can reach: it has the subnet management agent, and does directed routing. */
public abstract class ManagedNode extends Node {
    /** What the firmware takes to answer an SMP. */
    private static final long AGENT_TIME = 4 * MICROSECOND;

    private final WorkQueue agentQueue = new WorkQueue(hardwareClock(), () -> AGENT_TIME);

    protected ManagedNode(int id, Fabric fabric, Shard shard, Observer observer, long seed) {
        super(id, fabric, shard, observer, seed);
    }

    /** Takes a LID-routed packet that one of the ports accepted. */
    protected abstract void arrived(Packet packet, Port port);

    /** Sends a packet that starts at this node. */
    protected abstract void originate(Packet packet, Port port);

    /** Passes on a directed SMP that is not for this node. */
    protected abstract void relay(Packet packet, Mad smp, Port inPort);

    /** Takes an SMP that is meant for a subnet manager on this node. */
    protected abstract void toManager(Packet packet, Mad smp, Port port);

    /** Answers a Get or a Set. */
    public Mad answer(Mad request, Port inPort) {
        return PortAgent.answer(this, request, inPort);
    }

    @Override
    protected void received(Frame frame, Port port) {
        Packet packet = (Packet) frame;
        if (packet.dlid == Lid.PERMISSIVE && packet.isSmp()) {
            receiveDirected(packet, port);
        } else {
            arrived(packet, port);
        }
    }

    /** Takes an SMP that has reached this node. */
    protected final void acceptSmp(Packet packet, Mad smp, Port port) {
        if (smp.method() != Mad.GET && smp.method() != Mad.SET) {
            toManager(packet, smp, port);
            return;
        }
        recorder().count(Counter.PACKETS_DELIVERED);
        agentQueue.add(() -> {
            Mad response = answer(smp, port);
            if (Smp.isDirected(response)) {
                sendDirected(response);
            } else {
                originate(Packet.carrying(response, packet.dlid, packet.slid), port);
            }
        });
    }

    /** Starts a directed SMP of at least one hop on its way out or back. */
    public final void sendDirected(Mad smp) {
        Mad stepped = Smp.stepped(smp, 0);
        originate(Packet.carrying(stepped, Lid.PERMISSIVE, Lid.PERMISSIVE), port(Smp.nextPort(stepped)));
    }

    private void receiveDirected(Packet packet, Port port) {
        Mad smp = Smp.stepped(Mad.in(packet), port.number());
        if (Smp.hasArrived(smp)) {
            acceptSmp(packet, smp, port);
        } else {
            relay(packet, smp, port);
        }
    }
}
