package io.rdmasim.sim.host.inet;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Topology;

/** Tells which machine has an IP address, and from which of its own addresses a machine reaches it. */
public final class Routes {
    public static final Gid ANY_IPV4 = Gid.ofIpv4(0);
    public static final Gid ANY_IPV6 = Gid.ZERO;
    public static final Gid LOOPBACK_IPV4 = Gid.ofIpv4(0x7f00_0001);
    public static final Gid LOOPBACK_IPV6 = new Gid(0, 1);
    /** Stands for the machine of an address that nobody has. */
    static final int NOBODY = -1;

    private final Topology topology;
    private final int machine;

    /** {@code machine} is the number of the machine's first adapter. */
    Routes(Topology topology, int machine) {
        this.topology = topology;
        this.machine = machine;
    }

    public static boolean isAny(Gid address) {
        return address.equals(ANY_IPV4) || address.equals(ANY_IPV6);
    }

    public static boolean isLoopback(Gid address) {
        return address.isIpv4() ? firstOctet(address) == firstOctet(LOOPBACK_IPV4) : address.equals(LOOPBACK_IPV6);
    }

    /** Returns the address that a connection to {@code address} goes to. The wildcard means this machine. */
    public static Gid destinationFor(Gid address) {
        return !isAny(address) ? address : address.isIpv4() ? LOOPBACK_IPV4 : LOOPBACK_IPV6;
    }

    public boolean isLocal(Gid address) {
        return machineOf(address) == machine;
    }

    /**
     * Returns the source address for traffic to {@code destination}. All adapters are in one IP network, so the route
     * through the first one wins. There is no default route, and any other network gives ENETUNREACH.
     */
    public Gid sourceFor(Gid destination) {
        if (isLocal(destination)) {
            return destination.isIpv4() && isLoopback(destination) ? LOOPBACK_IPV4 : destination;
        }
        Gid source = destination.isIpv4()
                ? Addresses.ipv4(machine)
                : Addresses.isLinkLocal(destination)
                        ? Addresses.linkLocal(
                                machine, topology.defaultPort(machine).port())
                        : Addresses.ipv6(machine);
        if (destination.isIpv4()
                ? firstOctet(destination) != firstOctet(source)
                : destination.prefix() != source.prefix()) {
            throw new RdmaException(Errno.ENETUNREACH, "there is no route to " + Addresses.text(destination));
        }
        return source;
    }

    /** Returns the first adapter of the machine that has the address, or {@link #NOBODY}. */
    int machineOf(Gid address) {
        if (isLoopback(address)) {
            return machine;
        }
        Topology.PortRef owner = Addresses.ownerOf(address, topology);
        return owner == null ? NOBODY : topology.leaderOf(owner.node());
    }

    private static int firstOctet(Gid ipv4) {
        return (int) ipv4.guid() >>> 24;
    }
}
