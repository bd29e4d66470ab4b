package io.rdmasim.sim.host.rdmacm;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.RdmaCmEvent.Stage;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.host.rdmacm.RdmaId.State;
import io.rdmasim.sim.host.rdmacm.RdmaId.Target;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.PathRecord;
import org.jspecify.annotations.Nullable;

/** Takes an active id through its address query and its route query. */
final class Resolver {
    private Resolver() {}

    /** Resolves an IP address, which is null for a name that is unknown. */
    static void resolveAddress(RdmaId id, @Nullable Gid address, int port, long timeout) {
        if (!id.hasSource && address != null && id.binding.devices().size() != 1) {
            id.device = id.channel.rdmaCm.routeTo(address, id.device);
        }
        if (id.binding.port == 0) {
            id.binding.takeAny(id.device.alone);
        }
        begin(id, port);
        id.peer = address == null ? Address.NONE : Addresses.inEvents(address, id.device.adapter.topology());
        id.channel.rdmaCm.addressQueue.add(() -> {
            Gid source = address == null ? null : id.device.network.sourceFor(address);
            if (address == null || source == null) {
                addressFailed(id, address == null ? Errno.EHOSTUNREACH : Errno.ENETUNREACH);
            } else if (id.state == State.ADDR_QUERY) {
                id.awaits(Stage.ADDRESS);
                id.device.network.resolveAddress(
                        address,
                        timeout,
                        gid -> {
                            id.awaits(Stage.ADDRESS_QUEUE);
                            id.channel.addressFound(() -> addressFound(id, new Target(source, address, gid)));
                        },
                        error -> addressFailed(id, error));
            }
        });
    }

    /** Resolves the wildcard or a loopback address to the id's own port, as cma_resolve_loopback does. */
    static void resolveLoopback(RdmaId id, Gid address, int port) {
        Gid source = id.hasSource ? id.binding.address : AnyAddress.loopbackLike(address);
        begin(id, port);
        id.channel.rdmaCm.addressQueue.add(
                () -> addressFound(id, new Target(source, address, id.device.gidOf(source))));
    }

    static void resolveRoute(RdmaId id, long timeout) {
        Target to = requireNonNull(id.target);
        int flowLabel = (id.binding.port * 31 + id.remotePort) & GlobalRoute.MAX_FLOW_LABEL;
        id.cancelQuery = id.device.network.resolveRoute(
                new Network.RouteQuery(
                        id.device.gidOf(to.source()),
                        to.gid(),
                        id.space.serviceId(id.remotePort),
                        flowLabel,
                        id.typeOfService,
                        id.ackTimeout(),
                        timeout),
                found -> routeEnded(id, found, 0),
                error -> routeEnded(id, null, -error.number()));
        id.state = State.ROUTE_QUERY;
        id.awaits(Stage.ROUTE);
    }

    /** Ends a route query. {@code found} is null if it has failed. */
    static void routeEnded(RdmaId id, @Nullable PathRecord found, int status) {
        if (id.state == State.ROUTE_QUERY) {
            id.path = found;
            id.cancelQuery = null;
            id.awaits(Stage.OWNER);
            id.state = found == null ? State.ADDR_RESOLVED : State.ROUTE_RESOLVED;
            if (found == null) {
                IdEvents.error(id, CmEvent.Type.ROUTE_ERROR, status);
            }
            id.raise(found == null ? CmEvent.Type.ROUTE_ERROR : CmEvent.Type.ROUTE_RESOLVED, status);
        }
    }

    private static void begin(RdmaId id, int port) {
        id.remotePort = port;
        id.state = State.ADDR_QUERY;
        id.setUp = new SetUpTimes(id);
    }

    private static void addressFound(RdmaId id, Target found) {
        if (id.device.adapter.isRemoved()) {
            addressFailed(id, Errno.ENODEV);
        } else if (id.state == State.ADDR_QUERY) {
            id.target = found;
            id.state = State.ADDR_RESOLVED;
            id.awaits(Stage.OWNER);
            id.raise(CmEvent.Type.ADDR_RESOLVED, 0);
        }
    }

    private static void addressFailed(RdmaId id, Errno error) {
        if (id.state == State.ADDR_QUERY) {
            id.state = State.IDLE;
            IdEvents.error(id, CmEvent.Type.ADDR_ERROR, -error.number());
            id.raise(CmEvent.Type.ADDR_ERROR, -error.number());
        }
    }
}
