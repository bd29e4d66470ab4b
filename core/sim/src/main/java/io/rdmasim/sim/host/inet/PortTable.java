package io.rdmasim.sim.host.inet;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.wire.TransportAddress;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** The ports of one protocol that a machine's sockets hold, with the rules of Linux's inet_csk_bind_conflict. */
public final class PortTable {
    /** The defaults of ip_local_port_range. */
    public static final int FIRST_EPHEMERAL = 32768;

    public static final int LAST_EPHEMERAL = 60999;

    private static final int EPHEMERAL_PORTS = LAST_EPHEMERAL - FIRST_EPHEMERAL + 1;

    private final Routes routes;
    private final Map<Integer, Set<Binding>> byPort = new TreeMap<>();
    private int nextEphemeral;

    /** The socket options that decide with whom a port can be shared. */
    public record Sharing(boolean reuseAddress, boolean reusePort, boolean ipv6Only) {}

    public PortTable(Routes routes, RandomGenerator random) {
        this.routes = routes;
        nextEphemeral = random.nextInt(EPHEMERAL_PORTS);
    }

    /** Takes an address, or any free port of it for port 0. Throws EADDRNOTAVAIL or EADDRINUSE. */
    public Binding bind(TransportAddress address, Sharing sharing) {
        if (!Routes.isAny(address.ip()) && !routes.isLocal(address.ip())) {
            throw new RdmaException(Errno.EADDRNOTAVAIL, address + " is not an address of this machine");
        }
        Binding binding =
                new Binding(address.port() == 0 ? new TransportAddress(address.ip(), freePort()) : address, sharing);
        binding.checkConflicts();
        return binding.enter();
    }

    /** Returns who holds a port, oldest first. */
    public Stream<Binding> holders(int port) {
        return Stream.ofNullable(byPort.get(port)).flatMap(Set::stream);
    }

    private int freePort() {
        for (int tried = 0; tried < EPHEMERAL_PORTS; tried++) {
            int port = FIRST_EPHEMERAL + nextEphemeral;
            nextEphemeral = (nextEphemeral + 1) % EPHEMERAL_PORTS;
            if (!byPort.containsKey(port)) {
                return port;
            }
        }
        throw new RdmaException(Errno.EADDRINUSE, "every ephemeral port is taken");
    }

    /** One socket's hold on a port. */
    public final class Binding {
        private final TransportAddress address;
        private final Sharing sharing;
        private boolean listening;

        private Binding(TransportAddress address, Sharing sharing) {
            this.address = address;
            this.sharing = sharing;
        }

        public TransportAddress address() {
            return address;
        }

        /** Tells whether traffic to this address of the machine is for the socket. */
        public boolean covers(Gid ip) {
            if (address.ip().equals(Routes.ANY_IPV6)) {
                return !(sharing.ipv6Only && ip.isIpv4());
            }
            return address.ip().equals(Routes.ANY_IPV4)
                    ? ip.isIpv4()
                    : address.ip().equals(ip);
        }

        public void release() {
            Set<Binding> holders = byPort.get(address.port());
            if (holders != null && holders.remove(this) && holders.isEmpty()) {
                byPort.remove(address.port());
            }
        }

        /** Returns another hold on this port, for a connection that may outlive the socket. */
        Binding inherit(Gid ip) {
            return new Binding(new TransportAddress(ip, address.port()), sharing).enter();
        }

        /** SO_REUSEADDR lets two sockets bind one port, but only one of them can listen. */
        void startListening() {
            checkConflicts();
            listening = true;
        }

        void stopListening() {
            listening = false;
        }

        private Binding enter() {
            byPort.computeIfAbsent(address.port(), unused -> new LinkedHashSet<>())
                    .add(this);
            return this;
        }

        private void checkConflicts() {
            if (holders(address.port()).anyMatch(this::conflictsWith)) {
                throw new RdmaException(Errno.EADDRINUSE, address + " is in use");
            }
        }

        private boolean conflictsWith(Binding other) {
            return other != this
                    && (covers(other.address.ip()) || other.covers(address.ip()))
                    && !(sharing.reuseAddress && other.sharing.reuseAddress && !other.listening)
                    && !(sharing.reusePort && other.sharing.reusePort);
        }
    }
}
