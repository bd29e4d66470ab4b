package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.Smp;
import org.jspecify.annotations.Nullable;

/** A node that a subnet manager can reach: it has the firmware's agents, and does directed routing. */
public abstract class ManagedNode extends Node {
    /** What the firmware takes to answer a MAD. */
    private static final long AGENT_TIME = 4 * MICROSECOND;

    /** From a port to itself, inside the node. */
    private static final long LOOPBACK_TIME = 500 * NANOSECOND;

    /** What a manager's Set can ask of a node's software. */
    public enum Prompt {
        REREGISTER,
        NEW_PKEYS
    }

    private WorkQueue agentQueue = newAgentQueue();
    final Traps traps = new Traps(this);

    protected ManagedNode(int id, Fabric fabric, Shard shard, Observer observer, long seed, @Nullable Node leader) {
        super(id, fabric, shard, observer, seed, leader);
    }

    /** Sends a packet that starts at this node. */
    public abstract void originate(Packet packet, Port port);

    /** Takes a LID-routed packet that one of the ports accepted. */
    protected abstract void arrived(Packet packet, Port port);

    /** Passes on a directed SMP that is not for this node. */
    protected abstract void relay(Packet packet, Mad smp, Port inPort);

    /** Takes a MAD that the firmware leaves to the node's software. Returns why nothing took it, or null. */
    protected abstract @Nullable DropReason toSoftware(Packet packet, Mad mad, Port port);

    protected abstract void managerAsks(Prompt prompt, Port port);

    /** Answers a Get or a Set of the subnet management classes. */
    public Mad answer(Mad request, Port inPort) {
        return PortAgent.answer(this, request, inPort);
    }

    /** Says whether a subnet manager runs behind the port. The master hears of a new one by a trap. */
    public final void setHasManager(Port port, boolean runs) {
        port.setHasManager(runs);
        if (runs) {
            alertMaster(port);
        }
    }

    /** Has the master look at the subnet's managers again. */
    public final void alertMaster(Port port) {
        if (port.smLid() != port.lid()) {
            traps.raise(
                    port,
                    () -> Notice.capabilitiesChanged(port.lid(), port.info(0).get(PortInfo.Field.CAPABILITIES)));
        }
    }

    /** Starts a directed SMP of at least one hop on its way out or back. */
    public final void sendDirected(Mad smp) {
        Mad stepped = Smp.stepped(smp, 0);
        if (hasPort(Smp.nextPort(stepped))) {
            originate(Packet.carrying(stepped, Lid.PERMISSIVE, Lid.PERMISSIVE), port(Smp.nextPort(stepped)));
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
            // A program on the node may have sent that trap, and be waiting.
            toSoftware(packet, mad, port);
        } else {
            refusal = toSoftware(packet, mad, port);
        }
        settle(packet, port, refusal);
    }

    /** Runs {@code arrival} when a packet that the node sends to itself gets there, unless the power goes first. */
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

    /** Ends a packet's journey. */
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
        Mad smp = Smp.stepped(Mad.in(packet), port.number());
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
