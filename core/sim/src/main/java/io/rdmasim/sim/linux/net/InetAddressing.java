package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EACCES;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENETUNREACH;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.host.inet.PortTable;
import io.rdmasim.sim.host.inet.Routes;
import io.rdmasim.sim.wire.TransportAddress;
import org.jspecify.annotations.Nullable;

/** The local address of a TCP or UDP socket, and the checks of the addresses that a program gives it. */
final class InetAddressing {
    /** Programs run without CAP_NET_BIND_SERVICE. */
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;

    private final Family family;
    private final OptionValues options;
    private final PortTable ports;
    private PortTable.@Nullable Binding binding;

    InetAddressing(Family family, OptionValues options, PortTable ports) {
        this.family = family;
        this.options = options;
        this.ports = ports;
    }

    boolean isBound() {
        return binding != null;
    }

    TransportAddress local() {
        return binding == null ? family.wildcard() : binding.address();
    }

    PortTable.Binding bind(byte[] sockaddr) {
        TransportAddress address = family.decode(sockaddr);
        require(address.port() == 0 || address.port() >= FIRST_UNPRIVILEGED_PORT, EACCES);
        require(binding == null && !isExcluded(address), EINVAL);
        binding = ports.bind(address, options.sharing());
        return binding;
    }

    /** Returns the socket's binding. A socket without one gets an ephemeral port. */
    PortTable.Binding autobind() {
        if (binding == null) {
            binding = ports.bind(family.wildcard(), options.sharing());
        }
        return binding;
    }

    /** Decodes the address of a peer, which must be of the kind that the socket is bound to. */
    TransportAddress peer(byte[] sockaddr, Family givenAs) {
        TransportAddress peer = givenAs.decode(sockaddr);
        Gid own = local().ip();
        require(
                !isExcluded(peer)
                        && (own.equals(Routes.ANY_IPV6)
                                || own.isIpv4() == peer.ip().isIpv4()),
                ENETUNREACH);
        return new TransportAddress(Routes.destinationFor(peer.ip()), peer.port());
    }

    void release() {
        if (binding != null) {
            binding.release();
            binding = null;
        }
    }

    private boolean isExcluded(TransportAddress address) {
        return family == Family.INET6
                && options.isOn(Option.IPV6_V6ONLY)
                && address.ip().isIpv4();
    }
}
