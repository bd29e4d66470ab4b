package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.NeighbourMessage;
import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * The way from a local port to a remote one: a LID, a GRH, or both.
 *
 * @param pathBits which of the local port's LIDs it starts from
 * @param pkeyIndex for MADs; a queue pair has its own
 * @param staticRate the most that a queue pair sends along it, in nominal Gb/s; 0 for the port's rate
 * @param mac null unless an adapter on Ethernet keeps the peer's MAC with it
 */
public record Path(
        int port,
        int lid,
        @Nullable GlobalRoute global,
        int serviceLevel,
        int pathBits,
        int pkeyIndex,
        double staticRate,
        @Nullable PeerMac mac) {
    public Path(int port, int lid) {
        this(port, lid, null, 0, 0, 0, 0, null);
    }

    /** Returns the path back to a packet's sender. */
    public static Path replyTo(Packet packet, Port port) {
        return new Path(
                port.number(),
                packet.slid,
                packet.global == null ? null : packet.global.reversed(),
                packet.serviceLevel,
                port.lidWith(packet.dlid) - port.lid(),
                Math.max(0, port.settings().indexAdmitting(packet.pkey)),
                0,
                null);
    }

    /** Returns the path's destination in the form that events record, an {@link Address}. */
    public long inEvents(Topology topology) {
        return global != null && global.isEthernet() ? Addresses.inEvents(global.destination(), topology) : lid;
    }

    public Path from(int otherPort) {
        return new Path(otherPort, lid, global, serviceLevel, pathBits, pkeyIndex, staticRate, mac);
    }

    public Path with(GlobalRoute route) {
        return new Path(port, lid, route, serviceLevel, pathBits, pkeyIndex, staticRate, mac);
    }

    public Path atRate(double gbps) {
        return new Path(port, lid, global, serviceLevel, pathBits, pkeyIndex, gbps, mac);
    }

    public Path keeping(PeerMac kept) {
        return new Path(port, lid, global, serviceLevel, pathBits, pkeyIndex, staticRate, kept);
    }

    /** Returns the peer's MAC, or {@link NeighbourMessage#UNKNOWN} if the neighbour cache must be asked. */
    public long destinationMac() {
        return mac == null ? NeighbourMessage.UNKNOWN : mac.get();
    }

    /** Whether the packet came from this path's far end. */
    public boolean brought(Packet packet, Port inPort) {
        if (inPort.number() != port || packet.slid != lid) {
            return false;
        }
        GlobalRoute route = packet.global;
        return global == null
                || !global.isEthernet()
                || (route != null
                        && route.type() == global.type()
                        && route.source().equals(global.destination())
                        && route.destination().equals(global.source()));
    }
}
