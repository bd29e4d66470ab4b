package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.RdmaException;
import java.util.List;

/** An id's local address and port. It holds the port on one adapter or, with a wildcard address, on several. */
final class Binding {
    private static final int FIRST_EPHEMERAL_PORT = 32768;
    private static final int EPHEMERAL_PORTS = 60999 - FIRST_EPHEMERAL_PORT + 1;

    final RdmaId id;

    /** Only a real program names an address. Every other id stands for all the addresses of its adapters. */
    Gid address = AnyAddress.IPV6;

    /** RDMA_OPTION_ID_AFONLY: whether the id leaves the other IP version to other ids. */
    boolean oneFamily;

    /** RDMA_OPTION_ID_REUSEADDR: whether the id shares its port with others that have this option. */
    boolean reusable;

    boolean listening;
    int port;
    private List<CmaDevice> devices = List.of();

    Binding(RdmaId id) {
        this.id = id;
    }

    List<CmaDevice> devices() {
        return devices;
    }

    long serviceId() {
        return id.space.serviceId(port);
    }

    /** Holds a port, which the caller has found to be available. */
    void take(List<CmaDevice> on, int wanted) {
        port = wanted;
        devices = on;
        devices.forEach(device -> device.bind(this));
    }

    /** Holds the first ephemeral port, from a random one on, that nobody uses on any of the adapters. */
    void takeAny(List<CmaDevice> on) {
        int start = on.get(0).random.nextInt(FIRST_EPHEMERAL_PORT, FIRST_EPHEMERAL_PORT + EPHEMERAL_PORTS);
        for (int step = 0; step < EPHEMERAL_PORTS; step++) {
            int candidate = FIRST_EPHEMERAL_PORT + (start - FIRST_EPHEMERAL_PORT + step) % EPHEMERAL_PORTS;
            if (isUnused(on, candidate)) {
                take(on, candidate);
                return;
            }
        }
        throw new RdmaException(Errno.EADDRNOTAVAIL, "every ephemeral port is in use");
    }

    boolean isUnused(List<CmaDevice> on, int wanted) {
        for (CmaDevice device : on) {
            if (!device.bindings(id.space.serviceId(wanted)).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    /** Fails if another id's use of a port conflicts with this one's. The errnos are those of cma_check_port. */
    void checkAvailable(List<CmaDevice> on, int wanted, boolean mayShare) {
        for (CmaDevice device : on) {
            for (Binding other : device.bindings(id.space.serviceId(wanted))) {
                boolean apart = oneFamily && other.oneFamily && address.isIpv4() != other.address.isIpv4();
                if (other == this || apart || (mayShare && other.reusable)) {
                    continue;
                }
                if (AnyAddress.is(address) || AnyAddress.is(other.address)) {
                    throw new RdmaException(Errno.EADDRNOTAVAIL, "port " + wanted + " is in use on all addresses");
                }
                if (address.equals(other.address)) {
                    throw new RdmaException(Errno.EADDRINUSE, "port " + wanted + " is in use");
                }
            }
        }
    }

    /** Whether a request for this address is meant for the id. Linux 6.1 refuses all for loopback, in validate_net_dev. */
    boolean admits(Gid destination) {
        if (AnyAddress.is(destination)) {
            return false;
        }
        return AnyAddress.is(address)
                ? !oneFamily || address.isIpv4() == destination.isIpv4()
                : address.equals(destination);
    }

    void listen() {
        devices.stream().filter(this::hasNoOtherListener).forEach(device -> id.startListening(device, serviceId()));
        listening = true;
    }

    void stopListening() {
        listening = false;
        devices.stream().filter(this::hasNoOtherListener).forEach(device -> id.stopListening(device, serviceId()));
    }

    void release() {
        devices.forEach(device -> device.unbind(this));
        devices = List.of();
    }

    /** Listeners of one kind on different addresses share one listener of ib_cm. */
    private boolean hasNoOtherListener(CmaDevice device) {
        return device.listeners(serviceId(), id.getClass()).findAny().isEmpty();
    }
}
