package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.host.ethernet.EthernetInterface;
import io.rdmasim.sim.host.verbs.AdapterPort;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PathRecord;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Resolves addresses and paths on RoCE. A GID is an IP address, which the neighbour cache resolves. Paths are built
 * locally, because there is no subnet administrator.
 */
public final class RoceNetwork implements Network {
    private static final int PACKET_LIFE_TIME = 18;
    private static final int HOP_LIMIT = 64;

    private final AdapterPort port;
    private final EthernetInterface netdev;
    private final WorkQueue work;

    public RoceNetwork(AdapterPort port, EthernetInterface netdev, WorkQueue work) {
        this.port = port;
        this.netdev = netdev;
        this.work = work;
    }

    @Override
    public @Nullable Gid sourceFor(Gid destination) {
        return netdev.sourceFor(destination);
    }

    @Override
    public void resolveAddress(Gid address, long timeout, Consumer<Gid> found, Consumer<Errno> failed) {
        if (address.isMulticast() || netdev.has(address)) {
            found.accept(address);
            return;
        }
        netdev.neighbours().resolve(address, timeout, answered -> {
            if (answered) {
                found.accept(address);
            } else {
                failed.accept(Errno.ETIMEDOUT);
            }
        });
    }

    @Override
    public Runnable resolveRoute(RouteQuery query, Consumer<PathRecord> found, Consumer<Errno> failed) {
        PathRecord path = new PathRecord(
                query.serviceId(),
                query.destination(),
                query.source(),
                Lid.PERMISSIVE,
                Lid.PERMISSIVE,
                query.flowLabel(),
                HOP_LIMIT,
                query.typeOfService(),
                Packet.DEFAULT_PKEY,
                0,
                port.port().mtu(),
                0,
                query.ackTimeout() > 0 ? query.ackTimeout() - 1 : PACKET_LIFE_TIME);
        work.add(() -> found.accept(path));
        return () -> {};
    }

    @Override
    public Runnable join(Gid group, ServiceSpace space, Consumer<AhAttributes> joined, Consumer<Errno> failed) {
        netdev.join(group);
        int source = port.sourceIndexOf(netdev.ipv4());
        work.add(() -> joined.accept(AhAttributes.global(port.port().number(), Lid.NONE, group, source)));
        return () -> netdev.leave(group);
    }

    @Override
    public void registrationsLost() {}
}
