package io.rdmasim.sim.fabric.ethernet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.GidEntry;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.EcnThresholds;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.FabricShard;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Ethernet;
import io.rdmasim.sim.wire.EthernetFrame;
import io.rdmasim.sim.wire.EthernetMessage;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.GroupReport;
import io.rdmasim.sim.wire.LinkAdvert;
import io.rdmasim.sim.wire.NeighbourMessage;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Pause;
import io.rdmasim.sim.wire.PortState;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store-and-forward Ethernet switch, which forwards by destination MAC address. */
public final class EthernetSwitch extends Node {
    /** The hop limit of frames that carry none. It ends forwarding loops while the switches' routes disagree. */
    private static final int MAX_HOPS = 64;

    private final Topology topology;
    private final LinkStateRouter router;
    private final @Nullable PortBuffer[] buffers;
    private final @Nullable EcnMarker marker;

    /** By IPv4 group, the ports whose hosts have joined. */
    private final NavigableMap<Integer, BitSet> members = new TreeMap<>();

    public EthernetSwitch(int id, FabricShard part) {
        super(id, part, null);
        Fabric fabric = part.fabric();
        topology = fabric.topology();
        RoceSettings settings = requireNonNull(fabric.roce());
        router = new LinkStateRouter(this, topology, settings.reconvergence(), () -> List.copyOf(members.keySet()));
        EcnThresholds thresholds = settings.marking();
        marker = thresholds == null ? null : new EcnMarker(this, thresholds);
        buffers = new PortBuffer[spec().portCount() + 1];
        topology.cabledPorts(id)
                .forEach(
                        cabled -> buffers[cabled.port()] = new PortBuffer(this, port(cabled.port()), settings, marker));
    }

    public Table inspectQueues() {
        return Table.of(
                "queues",
                "port bytes",
                topology.cabledPorts(id()).stream()
                        .filter(end -> buffer(end.port()).bytes() > 0)
                        .map(end -> Table.row(end.port(), buffer(end.port()).bytes())));
    }

    @Override
    public void runEnds() {
        super.runEnds();
        Stream.of(buffers).filter(Objects::nonNull).forEach(PortBuffer::runEnds);
        if (marker != null) {
            marker.runEnds();
        }
    }

    @Override
    protected void received(Frame frame, Port in) {
        if (frame instanceof Packet packet) {
            switchPacket(packet, in);
            return;
        }
        EthernetMessage message = ((EthernetFrame) frame).message();
        if (message instanceof NeighbourMessage neighbour) {
            PortRef owner = Addresses.ownerOf(neighbour.target(), topology);
            forward(frame, in, owner, frame.routingFingerprint(), !Addresses.isLinkLocal(neighbour.target()));
        } else if (message instanceof Pause pause) {
            buffer(in.number()).pause(pause);
        } else if (message instanceof GroupReport report) {
            setMember((int) report.group().guid(), in.number(), report.joins());
        } else {
            router.heard((LinkAdvert) message, in);
        }
    }

    @Override
    protected void portChanged(Port port) {
        if (port.state() == PortState.DOWN) {
            buffer(port.number()).linkLost();
            List.copyOf(members.keySet()).forEach(group -> setMember(group, port.number(), false));
        }
        router.portChanged(port);
    }

    @Override
    protected void powerLost() {
        router.forget();
    }

    /** Does nothing, because the neighbours resend their advertisements when the links come up. */
    @Override
    protected void powerRestored() {}

    private void switchPacket(Packet packet, Port in) {
        GlobalRoute route = packet.route();
        if (Ethernet.isGroup(packet.destinationMac)) {
            replicate(packet, in, router.switchesIn((int) route.destination().guid()));
        } else if (packet.destinationMac == Addresses.mac(id(), 0)) {
            packet.destinationMac = Ethernet.macOfGroup(route.destination());
            replicate(packet, in, List.of());
        } else {
            boolean routable = route.type() == GidEntry.Type.ROCE_V2
                    && !Addresses.isLinkLocal(route.source())
                    && !Addresses.isLinkLocal(route.destination());
            forward(packet, in, Addresses.portOf(packet.destinationMac), route.flowHash(), routable);
        }
    }

    /** Copies a multicast packet to the local members, and tunnels one copy to each of {@code otherSwitches}. */
    private void replicate(Packet packet, Port in, List<Integer> otherSwitches) {
        BitSet local = members.getOrDefault((int) packet.route().destination().guid(), new BitSet());
        int[] ports = local.stream().filter(port -> port != in.number()).toArray();
        int left = ports.length + otherSwitches.size();
        if (left == 0) {
            drop(packet, in, DropReason.NO_ROUTE);
        }
        for (int port : ports) {
            buffer(port).send(--left == 0 ? packet : copyOf(packet), buffer(in.number()));
        }
        for (int other : otherSwitches) {
            Packet tunnelled = --left == 0 ? packet : copyOf(packet);
            tunnelled.destinationMac = Addresses.mac(other, 0);
            switchPacket(tunnelled, in);
        }
    }

    private void forward(Frame frame, Port in, @Nullable PortRef destination, long flow, boolean routable) {
        PortRef last = destination == null ? null : lastHopTo(destination);
        if (last == null) {
            drop(frame, in, DropReason.NO_ROUTE);
        } else if (last.node() == id()) {
            buffer(last.port()).send(frame, buffer(in.number()));
        } else if (!routable) {
            drop(frame, in, DropReason.NOT_ROUTABLE);
        } else if (++frame.hops
                >= (frame instanceof Packet packet ? packet.route().hopLimit() : MAX_HOPS)) {
            recorder()
                    .emit(new FabricEvent.HopLimitReached(
                            now(),
                            id(),
                            frame instanceof Packet spent ? spent.route().hopLimit() : MAX_HOPS));
            drop(frame, in, DropReason.HOP_LIMIT);
        } else {
            int out = router.portTowards(last.node(), flow);
            if (out == LinkStateRouter.NO_PORT) {
                drop(frame, in, DropReason.NO_ROUTE);
            } else {
                buffer(out).send(frame, buffer(in.number()));
            }
        }
    }

    /** Returns the switch port that a host's port is cabled to, or null. A switch is returned unchanged. */
    private @Nullable PortRef lastHopTo(PortRef destination) {
        if (topology.node(destination.node()).isSwitch()) {
            return destination;
        }
        Topology.Cable cable = topology.cableAt(destination);
        return cable == null ? null : cable.other(destination);
    }

    private void setMember(int group, int port, boolean member) {
        boolean had = members.containsKey(group);
        members.computeIfAbsent(group, unused -> new BitSet()).set(port, member);
        members.values().removeIf(BitSet::isEmpty);
        if (had != members.containsKey(group)) {
            router.advertise();
        }
    }

    PortBuffer buffer(int port) {
        return requireNonNull(buffers[port]);
    }
}
