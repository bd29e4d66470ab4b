package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.Smp;
import org.jspecify.annotations.Nullable;

/** An InfiniBand node with the firmware's management agents. It also handles directed-route SMPs. */
public abstract class ManagedNode extends Node {
    /** The time that the firmware takes to answer a MAD. */
    private static final long AGENT_TIME = 4 * MICROSECOND;

    /** The latency of a packet that a port sends to itself. */
    private static final long LOOPBACK_TIME = 500 * NANOSECOND;

    /** What a Set from the subnet manager can require the node's software to do. */
    public enum Prompt {
        REREGISTER,
        NEW_PKEYS
    }

    private WorkQueue agentQueue = newAgentQueue();
    final Traps traps = new Traps(this);

    protected ManagedNode(int id, FabricShard part, @Nullable Node leader) {
        super(id, part, leader);
    }

    /** Sends a packet that starts at this node. */
    public abstract void originate(Packet packet, Port port);

    /** Takes a LID-routed packet that one of the ports accepted. */
    protected abstract void arrived(Packet packet, Port port);

    /** Passes on a directed SMP that is not for this node. */
    protected abstract void relay(Packet packet, Mad smp, Port inPort);

    /**
     * Delivers a MAD that the firmware does not handle. Returns the reason for dropping it, or null if it was accepted.
     */
    protected abstract @Nullable DropReason toSoftware(Packet packet, Mad mad, Port port);

    protected abstract void managerAsks(Prompt prompt, Port port);

    /** Answers a Get or a Set of the subnet management classes. */
    public Mad answer(Mad request, Port inPort) {
        return PortAgent.answer(this, request, inPort);
    }

    /** Sets whether a subnet manager runs on the port. A trap tells the master about a new one. */
    public final void setHasManager(Port port, boolean runs) {
        port.setHasManager(runs);
        if (runs) {
            alertMaster(port);
        }
    }

    /** Sends the master a capability-change trap, so that it looks for other subnet managers again. */
    public final void alertMaster(Port port) {
        if (port.smLid() != port.lid()) {
            traps.raise(
                    port,
                    () -> Notice.capabilitiesChanged(port.lid(), port.info(0).get(PortInfo.Field.CAPABILITIES)));
        }
    }

    /** Sends a directed-route request or response. Its route must have at least one hop. */
    public final void sendDirected(Mad smp) {
        Mad departing = Smp.departing(smp);
        if (hasPort(Smp.nextPort(departing))) {
            originate(Packet.carrying(departing, Lid.PERMISSIVE, Lid.PERMISSIVE), port(Smp.nextPort(departing)));
        }
    }

    @Override
    protected void powerLost() {
        agentQueue = newAgentQueue();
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

    /** Takes a MAD that has reached this node. */
    protected final void acceptMad(Packet packet, Mad mad, Port port) {
        DropReason refusal = null;
        if (mad.isForFirmware()) {
            agentQueue.add(() -> respond(packet, mad, port));
        } else if (mad.isSmp() && mad.method() == Mad.TRAP_REPRESS) {
            traps.repress(mad.transactionId());
            // The trap may have come from a program on this node, which is waiting for the TrapRepress.
            toSoftware(packet, mad, port);
        } else {
            refusal = toSoftware(packet, mad, port);
        }
        settle(packet, port, refusal);
    }

    /** Loops a packet back and runs {@code arrival}. The packet is dropped if the node loses power meanwhile. */
    protected final void loopBack(Packet packet, Port port, Runnable arrival) {
        Clock sentUnder = firmwareClock();
        hardwareClock().after(LOOPBACK_TIME, () -> {
            if (sentUnder.isStopped()) {
                drop(packet, port, DropReason.LINK_DOWN);
            } else {
                arrival.run();
            }
        });
    }

    /** Counts a packet as delivered if {@code refusal} is null, and otherwise drops it. */
    protected final void settle(Packet packet, Port port, @Nullable DropReason refusal) {
        if (refusal == null) {
            release(packet);
            recorder().count(Counter.PACKETS_DELIVERED);
        } else {
            drop(packet, port, refusal);
        }
    }

    private void respond(Packet request, Mad mad, Port port) {
        Mad response = mad.isSmp() ? answer(mad, port) : PerformanceAgent.answer(this, mad, port);
        if (Smp.isDirected(response)) {
            sendDirected(response);
            return;
        }
        Packet packet = Packet.carrying(response, request.dlid, request.slid);
        PortSettings own = (spec().isSwitch() ? port(0) : port).settings();
        packet.pkey = mad.isSmp() ? packet.pkey : own.pkey(Math.max(0, own.indexAdmitting(request.pkey)));
        packet.serviceLevel = request.serviceLevel;
        originate(packet, port);
    }

    private void receiveDirected(Packet packet, Port port) {
        Mad smp = Smp.received(packet, packet.port());
        if (Smp.hasArrived(smp)) {
            acceptMad(packet, smp, port);
        } else {
            relay(packet, smp, port);
        }
    }

    private WorkQueue newAgentQueue() {
        return new WorkQueue(firmwareClock(), () -> AGENT_TIME);
    }
}
