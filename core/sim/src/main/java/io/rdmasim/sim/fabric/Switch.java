package io.rdmasim.sim.fabric;

import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortCounter;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A store-and-forward InfiniBand switch. It sends the subnet manager a trap when a link goes up or down. */
public final class Switch extends ManagedNode {
    /**
     * A packet is dropped after this many hops. Real switches count no hops, but a packet in a forwarding loop would
     * otherwise be simulated for ever.
     */
    private static final int MAX_HOPS = 64;

    /** What runs on a managed switch's processor, behind port 0. */
    public interface Software {
        /** Delivers a MAD. Returns the reason for dropping it, or null if it was accepted. */
        @Nullable
        DropReason deliver(Packet packet, Mad mad);

        void powerChanged(boolean on);
    }

    private final OutputPorts outputs;
    private SwitchTables tables = new SwitchTables(new ForwardingTable(0), 0);

    // These repeat the tables' unicast routes, so that a hop reaches them without two more cache misses.
    private byte[] routes = {};
    private int linearTop;

    private @Nullable Software software;

    public Switch(int id, FabricShard part) {
        super(id, part, null);
        outputs = part.outputs;
    }

    /** Installs a forwarding table, for a fabric that is already configured when the run starts. */
    public void startWith(ForwardingTable initial, int top) {
        tables = new SwitchTables(initial.copy(), top);
        routesChanged();
    }

    public void install(Software installed) {
        software = installed;
    }

    public @Nullable Software software() {
        return software;
    }

    /** Discards everything that a subnet manager has written. */
    @Override
    protected void powerLost() {
        super.powerLost();
        if (software != null) {
            software.powerChanged(false);
        }
        tables = new SwitchTables(new ForwardingTable(0), 0);
        routesChanged();
        ports().forEach(Port::reset);
    }

    @Override
    protected void powerRestored() {
        if (software != null) {
            software.powerChanged(true);
        }
    }

    public Table inspectRoutes() {
        return Table.of(
                "unicast routes",
                "lid port",
                IntStream.rangeClosed(1, Lid.MAX_UNICAST)
                        .filter(lid -> portFor(lid) != ForwardingTable.NO_PORT)
                        .mapToObj(lid -> Table.row(lid, portFor(lid))));
    }

    public Table inspectQueues() {
        return Table.of(
                "queues",
                "port bytes",
                IntStream.rangeClosed(1, spec().portCount())
                        .filter(port -> outputs.bytes(port(port)) > 0)
                        .mapToObj(port -> Table.row(port, outputs.bytes(port(port)))));
    }

    /** The port by which this LID leaves, or {@link ForwardingTable#NO_PORT}. */
    public int portFor(int lid) {
        return lid > linearTop || lid >= routes.length ? ForwardingTable.NO_PORT : Byte.toUnsignedInt(routes[lid]);
    }

    @Override
    public void runEnds() {
        super.runEnds();
        ports().forEach(outputs::runEnds);
    }

    @Override
    public void originate(Packet packet, Port port) {
        recorder().count(Counter.PACKETS_SENT);
        recorder().witness(packet.fingerprint());
        if (packet.dlid == Lid.PERMISSIVE) {
            forward(packet, 0, port.number());
        } else if (port(0).hasLid(packet.dlid)) {
            loopBack(packet, port(0), () -> acceptMad(packet, Mad.in(packet), port(0)));
        } else {
            forward(packet, 0, portFor(packet.dlid));
        }
    }

    @Override
    public Mad answer(Mad request, Port inPort) {
        Mad response = switch (request.attribute()) {
            case Smp.SWITCH_INFO -> tables.switchInfo(request);
            case Smp.LINEAR_FORWARDING_TABLE -> tables.unicastBlock(request);
            case Smp.MULTICAST_FORWARDING_TABLE -> tables.multicastBlock(request);
            default -> super.answer(request, inPort);
        };
        routesChanged();
        return response;
    }

    @Override
    protected void arrived(Packet packet, Port inPort) {
        int out = portFor(packet.dlid);
        if (!passesUnchecked(packet, packet.port()) && !inPort.settings().admitsInbound(packet)) {
            inPort.count(PortCounter.RECEIVE_CONSTRAINT_ERRORS, 1);
            drop(packet, inPort, DropReason.BAD_PKEY);
        } else if (++packet.hops > MAX_HOPS) {
            drop(packet, inPort, DropReason.HOP_LIMIT);
        } else if (Lid.isMulticast(packet.dlid)) {
            replicate(packet, inPort);
        } else if (out != 0) {
            // A switch never sends a packet back the way that it came.
            forward(packet, packet.port(), out == packet.port() ? ForwardingTable.NO_PORT : out);
        } else if (packet.isMad()) {
            acceptMad(packet, Mad.in(packet), inPort);
        } else {
            drop(packet, inPort, DropReason.NO_QP);
        }
    }

    @Override
    protected void relay(Packet packet, Mad smp, Port inPort) {
        packet.payload = smp.payload();
        forward(packet, packet.port(), Smp.nextPort(smp));
    }

    @Override
    protected @Nullable DropReason toSoftware(Packet packet, Mad mad, Port port) {
        return software == null ? DropReason.NO_AGENT : software.deliver(packet, mad);
    }

    /** Does nothing, because a switch's software has no registrations or queue pairs to refresh. */
    @Override
    protected void managerAsks(Prompt prompt, Port port) {}

    @Override
    protected void portChanged(Port port) {
        if (port.state() == PortState.DOWN) {
            outputs.linkLost(port);
        }
        if (port.state() == PortState.DOWN || port.state() == PortState.INITIALIZE) {
            tables.linkChanged();
            traps.raise(port(0), () -> Notice.linkChanged(port(0).lid()));
        }
    }

    @Override
    protected void creditReturned(int port) {
        outputs.resume(this, port);
    }

    @Override
    protected void portWoke(int port) {
        outputs.woke(this, port);
    }

    private void routesChanged() {
        routes = tables.routes();
        linearTop = tables.linearTop();
    }

    /** Forwards a multicast packet to each port of its group. Only the copy sent last occupies the input buffer. */
    private void replicate(Packet packet, Port inPort) {
        int[] ports = tables.multicast.portsFor(packet.dlid).stream()
                .filter(port -> port != inPort.number())
                .toArray();
        if (ports.length == 0) {
            drop(packet, inPort, DropReason.NO_ROUTE);
        }
        for (int i = ports.length - 1; i >= 0; i--) {
            forward(i == 0 ? packet : copyOf(packet), inPort.number(), ports[i]);
        }
    }

    private void forward(Packet packet, int in, int out) {
        if (!hasPort(out)) {
            drop(packet, port(in), DropReason.NO_ROUTE);
        } else if (passesUnchecked(packet, out)) {
            outputs.add(this, out, 0, packet);
        } else if (packet.isSmp() && links.table.has(rowOf(out), LinkTable.UP)) {
            outputs.add(this, out, Packet.MANAGEMENT_LANE, packet);
        } else {
            forwardBySettings(packet, port(in), port(out));
        }
    }

    /** Tells whether a packet is of the usual kind, which an active port is known to pass on lane 0. */
    private boolean passesUnchecked(Packet packet, int port) {
        return packet.hasDefaultClass() && links.table.has(rowOf(port), LinkTable.ACTIVE | LinkTable.PASSES_DEFAULTS);
    }

    private void forwardBySettings(Packet packet, Port inPort, Port port) {
        int lane = port.settings().laneFor(packet, inPort.number());
        DropReason refusal = port.refusalToSend(packet);
        if (refusal != null) {
            drop(packet, port, refusal);
        } else if (!port.settings().carries(packet, lane)) {
            drop(packet, inPort, DropReason.NO_LANE);
        } else if (!port.settings().admitsOutbound(packet)) {
            port.count(PortCounter.TRANSMIT_CONSTRAINT_ERRORS, 1);
            drop(packet, port, DropReason.BAD_PKEY);
        } else {
            outputs.add(this, port.number(), lane, packet);
        }
    }
}
