package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ETIMEDOUT;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.host.ethernet.EthernetInterface;
import io.rdmasim.sim.host.verbs.AdapterPort;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.wire.GlobalRoute;

/**
 * Resolves the destination of an address on RoCE, as ib_resolve_eth_dmac does. The calling thread sleeps until the
 * neighbour has answered.
 */
final class NeighbourLookup {
    private static final long TIMEOUT = SECOND;

    /** The route's hop limit, with which Linux replaces the program's. */
    private static final int HOP_LIMIT = 64;

    private boolean asked;
    private boolean finished;
    private boolean answered;

    private NeighbourLookup() {}

    /** Returns the attributes that the adapter is given. The call fails with ETIMEDOUT if nobody answers. */
    static AhAttributes resolve(UserContext context, Call call, AhAttributes address) {
        AdapterPort port = context.device.adapter().port(address.port());
        GlobalRoute route = port.resolve(address).global();
        if (route == null
                || !route.isEthernet()
                || route.destination().isMulticast()
                // A link-local RoCE v1 GID contains its MAC.
                || (route.type() == GidEntry.Type.ROCE_V1 && Addresses.isLinkLocal(route.destination()))) {
            return address;
        }
        require(!route.destination().equals(Gid.ZERO), EINVAL);
        EthernetInterface netdev = context.device.netdev(port.port());
        if (!netdev.has(route.destination())) {
            call.state(NeighbourLookup.class, NeighbourLookup::new).await(call, netdev, route.destination());
        }
        return address.withHopLimit(HOP_LIMIT);
    }

    private void await(Call call, EthernetInterface netdev, Gid neighbour) {
        if (!asked) {
            asked = true;
            LinuxMachine machine = call.machine();
            netdev.neighbours().resolve(neighbour, TIMEOUT, outcome -> {
                finished = true;
                answered = outcome;
                machine.changed();
            });
        }
        if (!finished) {
            throw call.waitUntil(() -> finished);
        }
        require(answered, ETIMEDOUT);
    }
}
