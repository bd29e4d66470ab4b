package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import io.rdmasim.sim.wire.SwitchInfo;

/** Stores and forwards by its forwarding tables, and tells the subnet manager when a link changes. */
public final class Switch extends ManagedNode {
    /** A trap is repeated until it is repressed. */
    private static final long TRAP_INTERVAL = SECOND;

    private final Timer trapTimer = hardwareClock().timer(this::sendTrap);
    private ForwardingTable table = new ForwardingTable(0);
    private final MulticastTable multicast = new MulticastTable();
    private int linearTop;
    private boolean portStateChange;
    private long trapId;

    public Switch(int id, Fabric fabric, Shard shard, Observer observer, long seed) {
        super(id, fabric, shard, observer, seed);
    }

    /** For a fabric that is already configured when the run starts. */
    public void startWith(ForwardingTable initial, int top) {
        table = initial.copy();
        linearTop = top;
    }

    /** The port by which this LID leaves, or {@link ForwardingTable#NO_PORT}. */
    public int portFor(int lid) {
        return lid > linearTop ? ForwardingTable.NO_PORT : table.portFor(lid);
    }

    @Override
    protected void arrived(Packet packet, Port inPort) {
        int out = portFor(packet.dlid);
        if (Lid.isMulticast(packet.dlid)) {
            replicate(packet, inPort);
        } else if (out != 0) {
            forward(packet, inPort, out);
        } else if (packet.isSmp()) {
            acceptSmp(packet, Mad.in(packet), inPort);
        } else {
            drop(packet, inPort, DropReason.NO_AGENT);
        }
    }

    @Override
    protected void originate(Packet packet, Port port) {
        recorder().count(Counter.PACKETS_SENT);
        recorder().witness(packet.fingerprint());
        forward(packet, port(0), packet.dlid == Lid.PERMISSIVE ? port.number() : portFor(packet.dlid));
    }

    @Override
    protected void relay(Packet packet, Mad smp, Port inPort) {
        packet.payload = smp.payload();
        forward(packet, inPort, Smp.nextPort(smp));
    }

    @Override
    protected void toManager(Packet packet, Mad smp, Port port) {
        if (smp.method() != Mad.TRAP_REPRESS) {
            drop(packet, port, DropReason.NO_AGENT);
            return;
        }
        recorder().count(Counter.PACKETS_DELIVERED);
        if (smp.transactionId() == trapId) {
            trapTimer.cancel();
        }
    }

    @Override
    protected void portChanged(Port port) {
        if (port.state() == PortState.DOWN || port.state() == PortState.INITIALIZE) {
            portStateChange = true;
            trapId++;
            trapTimer.arm(0);
        }
    }

    @Override
    public Mad answer(Mad request, Port inPort) {
        return switch (request.attribute()) {
            case Smp.SWITCH_INFO -> switchInfo(request);
            case Smp.LINEAR_FORWARDING_TABLE -> tableBlock(request);
            case Smp.MULTICAST_FORWARDING_TABLE -> multicastBlock(request);
            default -> super.answer(request, inPort);
        };
    }

    private void replicate(Packet packet, Port inPort) {
        int[] ports = multicast.portsFor(packet.dlid).stream()
                .filter(port -> port != inPort.number())
                .toArray();
        if (ports.length == 0) {
            drop(packet, inPort, DropReason.NO_ROUTE);
        }
        for (int i = ports.length - 1; i >= 0; i--) {
            forward(i == 0 ? packet : copyOf(packet), inPort, ports[i]);
        }
    }

    private void forward(Packet packet, Port inPort, int out) {
        if (!hasPort(out)) {
            drop(packet, inPort, DropReason.NO_ROUTE);
            return;
        }
        Port port = port(out);
        DropReason refusal = port.refusalToSend(packet);
        if (refusal == null) {
            port.link().transmit(packet);
        } else {
            drop(packet, port, refusal);
        }
    }

    private void sendTrap() {
        Port own = port(0);
        if (own.smLid() != Lid.NONE) {
            originate(Packet.carrying(Smp.linkStateTrap(trapId, own.lid()), own.lid(), own.smLid()), own);
            trapTimer.arm(TRAP_INTERVAL);
        }
    }

    private Mad switchInfo(Mad request) {
        if (request.method() == Mad.SET) {
            SwitchInfo wanted = SwitchInfo.decode(Smp.data(request));
            linearTop = wanted.linearTop();
            table.reserve(linearTop);
            portStateChange &= !wanted.portStateChange();
        }
        return Smp.response(request, Mad.STATUS_OK, new SwitchInfo(linearTop, portStateChange).encode());
    }

    private Mad tableBlock(Mad request) {
        int block = request.modifier();
        if (block < 0 || block > Lid.MAX_UNICAST / Smp.DATA_BYTES) {
            return Smp.response(request, Mad.STATUS_INVALID_VALUE, Payload.EMPTY);
        }
        if (request.method() == Mad.SET) {
            table.setBlock(block, Smp.data(request));
        }
        return Smp.response(request, Mad.STATUS_OK, table.block(block));
    }

    private Mad multicastBlock(Mad request) {
        if (!MulticastTable.isBlock(request.modifier())) {
            return Smp.response(request, Mad.STATUS_INVALID_VALUE, Payload.EMPTY);
        }
        if (request.method() == Mad.SET) {
            multicast.setBlock(request.modifier(), Smp.data(request));
        }
        return Smp.response(request, Mad.STATUS_OK, multicast.block(request.modifier()));
    }
}
