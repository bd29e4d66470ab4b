package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.MICROSECOND;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Entity;
import io.rdmasim.sim.engine.Message;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketKind;
import io.rdmasim.sim.wire.Smp;
import java.util.Arrays;
import java.util.random.RandomGenerator;

/** What hosts and switches share: ports, the subnet management agent, and directed routing. */
public abstract class Node extends Entity {
    private static final EventType DROP = EventType.notable(
            "packet.drop",
            Field.number("port"),
            Field.choice("reason", DropReason.values()),
            Field.choice("packet", PacketKind.values()));
    /** What the firmware takes to answer an SMP. */
    private static final long AGENT_TIME = 4 * MICROSECOND;

    final RandomGenerator lossStream = random("link-loss");
    final RandomGenerator jitterStream = random("link-jitter");

    private final Topology.NodeSpec spec;
    private final Recorder recorder;
    private final Clock hardwareClock = new Clock(this);
    private final WorkQueue agentQueue = new WorkQueue(hardwareClock, () -> AGENT_TIME);
    private final Port[] ports;

    protected Node(int id, Fabric fabric, Shard shard, Observer observer, long seed) {
        super(id, shard, seed, fabric.topology().node(id).portCount(), fabric.shortestLinkOf(id));
        spec = fabric.topology().node(id);
        recorder = new Recorder(this, observer);
        ports = new Port[spec.portCount() + 1];
        Arrays.setAll(ports, number -> new Port(this, fabric, number));
    }

    /** Takes a LID-routed packet that one of the ports accepted. */
    protected abstract void arrived(Packet packet, Port port);

    /** Sends a packet that starts at this node. */
    protected abstract void originate(Packet packet, Port port);

    /** Passes on a directed SMP that is not for this node. */
    protected abstract void relay(Packet packet, Mad smp, Port inPort);

    /** Takes an SMP that is meant for a subnet manager on this node. */
    protected abstract void toManager(Packet packet, Mad smp, Port port);

    protected abstract void portChanged(Port port);

    /** Answers a Get or a Set. */
    public Mad answer(Mad request, Port inPort) {
        return PortAgent.answer(this, request, inPort);
    }

    public final Topology.NodeSpec spec() {
        return spec;
    }

    public final Recorder recorder() {
        return recorder;
    }

    public final boolean hasPort(int number) {
        return number >= 1 && number < ports.length;
    }

    public final Port port(int number) {
        return ports[number];
    }

    /** Keeps running when the node's software dies. */
    public final Clock hardwareClock() {
        return hardwareClock;
    }

    @SuppressWarnings("EnumOrdinal") // Indexes into the event's labels.
    public final void drop(Packet packet, Port port, DropReason reason) {
        recorder.observer().dropped(reason);
        recorder.emit(
                DROP, port.number(), reason.ordinal(), PacketKind.of(packet).ordinal());
    }

    @Override
    protected final void receive(Message message) {
        Packet packet = (Packet) message;
        Port port = ports[message.port()];
        recorder.witness(packet.routingFingerprint() + port.number());
        DropReason refusal = port.refusalToReceive(packet);
        if (refusal != null) {
            drop(packet, port, refusal);
        } else if (packet.dlid == Lid.PERMISSIVE && packet.isSmp()) {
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
        recorder.count(Counter.PACKETS_DELIVERED);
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
        originate(Packet.carrying(stepped, Lid.PERMISSIVE, Lid.PERMISSIVE), ports[Smp.nextPort(stepped)]);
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
