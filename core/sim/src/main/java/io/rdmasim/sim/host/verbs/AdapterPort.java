package io.rdmasim.sim.host.verbs;

import static io.rdmasim.sim.host.verbs.Misuse.require;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.api.LinkLayer;
import io.rdmasim.api.PortAttributes;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.ethernet.EthernetInterface;
import io.rdmasim.sim.host.ethernet.NeighbourCache;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.host.nic.PathPool;
import io.rdmasim.sim.host.nic.Transmitter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.PortCounter;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A port as verbs see it: its GID table, its attributes and its transmitter. */
public final class AdapterPort {
    private final Transmitter transmitter;
    private final Port port;
    private final GidTable gids;
    private final Recorder recorder;
    private final PathPool paths;
    private final @Nullable EthernetInterface netdev;

    /** Null unless the adapter is on Ethernet and keeps its peers' MACs. */
    private final @Nullable NeighbourCache neighbours;

    // The port's state as it was last reported to processes.
    private boolean active;
    private int lid;
    private int smLid;

    /**
     * Creates the port. {@code addresses} are its IP addresses on Ethernet, ending with the one that rdma_cm uses.
     * {@code netdev} is null on InfiniBand.
     */
    public AdapterPort(
            Transmitter transmitter,
            Recorder recorder,
            PathPool paths,
            Quirks quirks,
            List<Gid> addresses,
            @Nullable EthernetInterface netdev) {
        neighbours = netdev == null || quirks.has(Quirk.RESOLVES_EVERY_PACKET) ? null : netdev.neighbours();
        this.transmitter = transmitter;
        this.netdev = netdev;
        this.paths = paths;
        this.recorder = recorder;
        port = transmitter.port();
        List<GidEntry.Type> types = quirks.has(Quirk.NO_ROCE_V1)
                ? List.of(GidEntry.Type.ROCE_V2)
                : List.of(GidEntry.Type.ROCE_V1, GidEntry.Type.ROCE_V2);
        gids = new GidTable(
                recorder,
                port.number(),
                port.isEthernet()
                        ? addresses.stream()
                                .flatMap(address -> types.stream().map(type -> new GidEntry(address, type)))
                                .toList()
                        : List.of(new GidEntry(Gid.of(port.guid()), GidEntry.Type.IB)));
        active = port.state() == PortState.ACTIVE;
        lid = port.lid();
        smLid = port.smLid();
    }

    public Port port() {
        return port;
    }

    public Transmitter transmitter() {
        return transmitter;
    }

    /** Returns the index of a path's source GID. If that has been deleted, it is an index that is empty. */
    public int sourceIndexOf(Gid gid) {
        int index = gids.indexOf(gid);
        return index < 0 && port.isEthernet() ? gids.defaultIndex() : index;
    }

    /** Validates the address attributes that a process gave, and converts them to a path. */
    public Path resolve(AhAttributes address) {
        Gid destination = address.gid();
        // Neither rdma_check_ah_attr nor a driver refuses LID 0. It is the first switch that drops the packets.
        require(
                port.isEthernet() || (address.lid() >= Lid.NONE && address.lid() < Lid.PERMISSIVE),
                "there is no LID " + address.lid());
        require(address.serviceLevel() >= 0 && address.serviceLevel() < 16, "a service level is 0 to 15");
        require(address.pathBits() >= 0 && address.pathBits() < 128, "path bits are 0 to 127");
        require(address.staticRate() == 0 || address.staticRate() >= 2.5, "a static rate is 0, or 2.5 Gb/s or more");
        Path local = port.isEthernet()
                ? new Path(port.number(), Lid.NONE).atRate(address.staticRate())
                : new Path(
                        port.number(),
                        address.lid(),
                        null,
                        address.serviceLevel(),
                        address.pathBits(),
                        0,
                        address.staticRate(),
                        null);
        if (destination == null) {
            refuseOnEthernet();
            return local;
        }
        GidEntry source = gids.source(address.gidIndex());
        if (destination.equals(Gid.ZERO)) {
            refuseOnEthernet();
        }
        require(address.hopLimit() >= 0 && address.hopLimit() <= 0xff, "a hop limit is 0 to 255");
        require((address.flowLabel() & ~GlobalRoute.MAX_FLOW_LABEL) == 0, "a flow label has 20 bits");
        require((address.trafficClass() & ~TrafficClass.MAX) == 0, "a traffic class is 0 to 255");

        require(
                !port.isEthernet() || source.gid().isIpv4() == destination.isIpv4(),
                "one GID is an IPv4 address and the other is not");
        GlobalRoute route = new GlobalRoute(
                source.type(),
                source.gid(),
                destination,
                address.flowLabel(),
                address.trafficClass(),
                address.hopLimit(),
                0);
        return local.with(route);
    }

    /** Returns the form in which the adapter keeps a path. On Ethernet it has the peer's MAC, which is looked up once, as in ib_resolve_eth_dmac. */
    public Path keep(Path path) {
        GlobalRoute route = path.global();
        if (neighbours == null
                || route == null
                || route.destination().isMulticast()
                || gids.indexOf(route.destination()) >= 0) {
            return paths.share(path);
        }
        return path.keeping(neighbours.lookUp(route.destination()));
    }

    /** The reverse of {@link #resolve}. */
    public AhAttributes describe(Path path) {
        GlobalRoute route = path.global();
        AhAttributes address = route == null
                ? AhAttributes.local(port.number(), path.lid())
                : AhAttributes.global(port.number(), path.lid(), route.destination(), indexOfSource(route))
                        .withHopLimit(route.hopLimit())
                        .withTrafficClass(route.trafficClass())
                        .withFlowLabel(route.flowLabel());
        return address.withServiceLevel(path.serviceLevel())
                .withPathBits(path.pathBits())
                .withStaticRate(path.staticRate());
    }

    public GidTable gids() {
        return gids;
    }

    /** Returns null on InfiniBand. */
    @Nullable
    EthernetInterface netdev() {
        return netdev;
    }

    int pkey(int index) {
        require(index >= 0 && index < port.pkeyTableLength(), "the P_Key table has no index " + index);
        return port.settings().pkey(index);
    }

    PortAttributes attributes(DeviceModel model) {
        PortAttributes.State state = switch (port.state()) {
            case DOWN, NO_CHANGE -> PortAttributes.State.DOWN;
            case INITIALIZE -> PortAttributes.State.INIT;
            case ARMED -> PortAttributes.State.ARMED;
            case ACTIVE -> PortAttributes.State.ACTIVE;
        };
        return new PortAttributes(
                state,
                port.isEthernet() ? LinkLayer.ETHERNET : LinkLayer.INFINIBAND,
                port.mtu(),
                port.lid(),
                port.smLid(),
                model.maxMessageBytes(),
                port.pkeyTableLength(),
                (int) port.counter(PortCounter.PKEY_VIOLATIONS),
                (int) port.counter(PortCounter.QKEY_VIOLATIONS),
                port.lmc());
    }

    /** The events for what has changed since the last call. */
    List<AsyncEvent.Type> changes() {
        List<AsyncEvent.Type> events = new ArrayList<>();
        if (lid != port.lid()) {
            events.add(AsyncEvent.Type.LID_CHANGE);
        }
        if (smLid != port.smLid()) {
            events.add(AsyncEvent.Type.SM_CHANGE);
        }
        if (active != (port.state() == PortState.ACTIVE)) {
            active = !active;
            events.add(active ? AsyncEvent.Type.PORT_ACTIVE : AsyncEvent.Type.PORT_ERR);
        }
        lid = port.lid();
        smLid = port.smLid();
        return events;
    }

    private int indexOfSource(GlobalRoute route) {
        int index = gids.entries().indexOf(new GidEntry(route.source(), route.type()));
        return index < 0 ? gids.defaultIndex() : index;
    }

    /** Refuses a path that has no destination GID, unless a LID will do. */
    private void refuseOnEthernet() {
        if (port.isEthernet()) {
            throw Refusals.of(recorder, VerbsEvent.Lack.PEER_GID, 0, 0);
        }
    }
}
