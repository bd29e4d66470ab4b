package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.sa.MulticastClient;
import io.rdmasim.sim.host.sa.PathClient;
import io.rdmasim.sim.wire.MemberRecord;
import io.rdmasim.sim.wire.PathRecord;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Resolves addresses, paths and groups on InfiniBand. Addresses come from ARP, or from the topology if IPoIB is not
 * loaded. Paths and groups come from the subnet administrator.
 */
public final class InfinibandNetwork implements Network {
    /** Finds the GID of the port that has an address. */
    public interface Arp {
        void resolve(Gid address, long timeout, Consumer<Gid> found, Consumer<Errno> failed);
    }

    /** The upper half of a group's MGID: link-local scope, rdma_cm's signature and the default partition. */
    private static final long GROUP_PREFIX = 0xff12_4001_ffff_0000L;

    private final Topology topology;
    private final int self;
    private final Port port;
    private final PathClient paths;
    private final MulticastClient groups;
    private @Nullable Arp arp;

    public InfinibandNetwork(Topology topology, int self, Port port, MadLayer mads, PathClient paths) {
        this.topology = topology;
        this.self = self;
        this.port = port;
        this.paths = paths;
        groups = new MulticastClient(mads, port);
    }

    public void use(Arp resolver) {
        arp = resolver;
    }

    @Override
    public @Nullable Gid sourceFor(Gid destination) {
        return destination.isIpv4() ? Addresses.ipv4(self) : null;
    }

    @Override
    public void resolveAddress(Gid address, long timeout, Consumer<Gid> found, Consumer<Errno> failed) {
        PortRef owner = Addresses.ownerOf(address, topology);
        if (address.isMulticast()) {
            found.accept(groupOf(address, GROUP_PREFIX));
        } else if (arp != null && !address.equals(Addresses.ipv4(self))) {
            arp.resolve(address, timeout, found, failed);
        } else if (owner == null) {
            failed.accept(Errno.EHOSTUNREACH);
        } else {
            found.accept(Gid.of(topology.portGuid(owner)));
        }
    }

    @Override
    public Runnable resolveRoute(RouteQuery query, Consumer<PathRecord> found, Consumer<Errno> failed) {
        return paths.find(query.serviceId(), query.destination(), query.timeout(), found, failed);
    }

    @Override
    public Runnable join(Gid group, ServiceSpace space, Consumer<AhAttributes> joined, Consumer<Errno> failed) {
        MulticastClient.Member member = new MulticastClient.Member() {
            @Override
            public void joined(MemberRecord record) {
                joined.accept(AhAttributes.global(port.number(), record.lid(), record.group(), 0)
                        .withHopLimit(0));
            }

            @Override
            public void failed(Errno error) {
                failed.accept(error);
            }
        };
        groups.join(
                groupOf(group, space == ServiceSpace.UDP ? GROUP_PREFIX : MulticastClient.BROADCAST.prefix()),
                space.qkey(),
                member);
        return () -> groups.leave(member);
    }

    @Override
    public void registrationsLost() {
        paths.forget();
        groups.portLost();
    }

    private static Gid groupOf(Gid address, long prefix) {
        return new Gid(prefix, address.guid() & 0x0fff_ffff);
    }
}
