package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmTerms;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mtu;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.TransportAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An id as a real program uses it: the kernel's half of each call. The program's own librdmacm does the other half, so
 * nothing here creates or moves a QP, and values that only the library checks are taken as they come.
 */
public final class UserId {
    /** Ports below this need a privilege that no program has. */
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;

    /** The largest packet life time for which the ACK timeout still fits its five bits. */
    private static final int LONGEST_LIFE_TIME = 30;

    /**
     * What is known of the way to the peer. The source is null until the id is bound, and the destination until it is
     * named. A GID that is not known is zero.
     */
    public record Route(
            @Nullable TransportAddress source,
            @Nullable TransportAddress destination,
            Gid sourceGid,
            Gid destinationGid,
            @Nullable PathRecord path) {}

    final RdmaId id;
    private @Nullable TransportAddress destination;
    private boolean familyChosen;

    UserId(RdmaId id) {
        this.id = id;
    }

    /** Takes the new id of a CONNECT_REQUEST event. */
    public static UserId ofRequest(CmEvent request) {
        return new UserId((RdmaId) request.id());
    }

    /** The calls that are the same as for a Java app. */
    public RdmaId common() {
        return id;
    }

    public ServiceSpace space() {
        return id.space;
    }

    /** Returns the adapter that the id uses, or null if it has none yet. */
    public @Nullable Adapter adapter() {
        return id.hasDevice() ? id.device.adapter : null;
    }

    public boolean isDeviceRemoved() {
        return id.state == RdmaId.State.DEVICE_REMOVED;
    }

    /** Returns the RC queue pair that was named to the peer, if the adapter has one with that number. */
    public @Nullable Qp qp() {
        return id.namedQp;
    }

    public Route route() {
        RdmaId.Target target = id.target;
        int port = id.binding.port;
        if (target != null) {
            return new Route(
                    new TransportAddress(target.source(), port),
                    new TransportAddress(target.address(), id.remotePort),
                    id.device.gidOf(target.source()),
                    target.gid(),
                    id.path);
        }
        Gid address = id.binding.address;
        return new Route(
                port == 0 ? null : new TransportAddress(address, port),
                destination,
                id.hasDevice() ? id.device.gidOf(address) : Gid.ZERO,
                Gid.ZERO,
                null);
    }

    public void setReusable(boolean reusable) {
        id.require(isFresh() || (reusable && id.state != RdmaId.State.LISTEN), "change REUSEADDR");
        id.binding.reusable = reusable;
    }

    public void setOneFamily(boolean oneFamily) {
        id.require(id.state == RdmaId.State.IDLE, "change AFONLY");
        familyChosen = true;
        id.binding.oneFamily = oneFamily;
    }

    /** rdma_bind_addr. The wildcard and loopback choose no adapter, and port 0 stands for any free one. */
    public void bind(TransportAddress local) {
        id.require(isFresh(), "be bound");
        CmaDevice owner = AnyAddress.is(local.ip()) ? null : ownerOf(local.ip());
        List<CmaDevice> devices = owner == null ? id.channel.rdmaCm.devices : List.of(owner);
        Binding binding = id.binding;
        binding.address = local.ip();
        binding.oneFamily = familyChosen ? binding.oneFamily : local.ip().isIpv4();
        if (local.port() == 0) {
            binding.takeAny(devices);
        } else if (local.port() < FIRST_UNPRIVILEGED_PORT) {
            throw new RdmaException(Errno.EACCES, "port " + local.port() + " is privileged");
        } else {
            binding.checkAvailable(devices, local.port(), binding.reusable);
            binding.take(devices, local.port());
        }
        if (owner != null) {
            id.device = owner;
            id.hasSource = true;
        }
    }

    public void listen(int backlog) {
        id.require(id.state == RdmaId.State.IDLE, "listen");
        if (isFresh()) {
            bind(new TransportAddress(AnyAddress.IPV4, 0));
        }
        Binding binding = id.binding;
        binding.checkAvailable(binding.devices(), binding.port, false);
        binding.reusable = false;
        id.listenOnBoundPort(backlog);
    }

    /** rdma_resolve_addr. {@code source} may be null, and is ignored if the id is bound already. */
    public void resolveAddr(@Nullable TransportAddress source, TransportAddress peer, long timeout) {
        id.require(id.state == RdmaId.State.IDLE, "resolve an address");
        channel().requireRoom();
        if (isFresh()) {
            bind(source != null ? source : new TransportAddress(AnyAddress.wildcardLike(peer.ip()), 0));
        }
        id.require(id.binding.address.isIpv4() == peer.ip().isIpv4(), "resolve an address of another family");
        destination = peer;
        if (AnyAddress.is(peer.ip())) {
            Resolver.resolveLoopback(id, peer.ip(), peer.port());
        } else {
            Resolver.resolveAddress(id, peer.ip(), peer.port(), timeout);
        }
    }

    public void resolveRoute(long timeout) {
        id.require(timeout > 0, "resolve a route in no time");
        channel().requireRoom();
        id.resolveRoute(timeout);
    }

    /** RDMA_OPTION_IB_PATH: takes the program's path in place of a query. It must lead from this port to the peer's. */
    public void setPath(PathRecord path) {
        id.require(id.state == RdmaId.State.ADDR_RESOLVED, "take a path");
        Route route = route();
        Port port = id.device.adapter.defaultPort().port();
        boolean routable = port.isEthernet()
                ? path.hopLimit() > 1
                : path.dlid() > Lid.NONE
                        && path.dlid() <= Lid.MAX_UNICAST
                        && path.slid() >> port.lmc() == port.lid() >> port.lmc();
        id.require(
                routable
                        && path.sgid().equals(route.sourceGid)
                        && path.dgid().equals(route.destinationGid)
                        && Mtu.isValid(path.mtu())
                        && path.packetLifeTime() <= LONGEST_LIFE_TIME,
                "take this path");
        id.state = RdmaId.State.ROUTE_QUERY;
        Resolver.routeEnded(id, path.forService(id.space.serviceId(id.remotePort)), 0);
    }

    /** rdma_init_qp_attr. Without a connection the attributes are those of INIT, whichever state is asked for. */
    public QpAttributes attributesFor(QpState next) {
        return id instanceof ConnectedId connected && connected.hasConnection()
                ? id.attributesFor(next)
                : id.initialAttributes(next);
    }

    public void connect(ConnParam param) {
        id.require(id.state == RdmaId.State.ROUTE_RESOLVED, "connect");
        if (id instanceof ConnectedId connected) {
            connected.sendReq(terms(param), param);
            name(param);
        } else {
            id.connect(param);
        }
    }

    /** rdma_accept. With parameters it answers a request, and without it confirms a reply. If it fails, it rejects. */
    public void accept(@Nullable ConnParam param) {
        id.require(id.state == RdmaId.State.REQUESTED || id.state == RdmaId.State.CONNECT, "accept");
        try {
            if (!(id instanceof ConnectedId connected)) {
                id.accept(param == null ? RdmaId.emptyParam() : param);
            } else if (param == null) {
                id.establish();
            } else {
                connected.sendRep(terms(param), RdmaId.privateData(param.privateData(), CmRep.PRIVATE_DATA_BYTES));
                name(param);
            }
        } catch (RdmaException refused) {
            id.tryToReject();
            throw refused;
        }
    }

    /** rdma_reject. The reason goes into a REJ, and a SIDR reply has no place for it. */
    public void reject(int reason, byte[] privateData) {
        if (id instanceof ConnectedId connected) {
            connected.reject(reason, privateData);
        } else {
            id.reject(privateData);
        }
    }

    /** Joins an IPv4 group, whose events go to {@code handler}. Returns an action that leaves it. */
    public Runnable join(Gid group, CmEventHandler handler) {
        boolean ready = id.state == RdmaId.State.ADDR_RESOLVED || (id.state == RdmaId.State.IDLE && id.hasDevice());
        id.require(ready && id instanceof DatagramId && group.isIpv4() && group.isMulticast(), "join " + group);
        channel().requireRoom();
        return ((DatagramId) id).join(group, handler);
    }

    private boolean isFresh() {
        return id.state == RdmaId.State.IDLE && id.binding.port == 0;
    }

    private UserChannel channel() {
        return (UserChannel) id.channel;
    }

    private CmaDevice ownerOf(Gid address) {
        return id.channel.rdmaCm.devices.stream()
                .filter(device -> !device.adapter.isRemoved() && address.equals(device.network.sourceFor(address)))
                .findFirst()
                .orElseThrow(() -> new RdmaException(
                        Errno.EADDRNOTAVAIL, "no adapter of this machine has the address " + address));
    }

    private CmTerms terms(ConnParam param) {
        return ConnectedId.terms(
                param,
                param.qpNumber(),
                id.startingPsn,
                param.responderResources(),
                param.initiatorDepth(),
                param.srq());
    }

    /** UCX names a UD queue pair that only reserves the number, so any but an RC one is ignored. */
    private void name(ConnParam param) {
        Qp named = id.device.adapter.qp(param.qpNumber());
        id.namedQp = named != null && named.type() == QpType.RC ? named : null;
    }
}
