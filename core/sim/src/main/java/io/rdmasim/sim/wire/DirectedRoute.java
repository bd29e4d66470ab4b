package io.rdmasim.sim.wire;

import java.util.Arrays;

/** The ports by which an SMP leaves each node on its way, the sender first. */
public final class DirectedRoute {
    public static final int MAX_HOPS = 63;
    public static final DirectedRoute LOCAL = new DirectedRoute(new byte[0]);

    private final byte[] ports;

    private DirectedRoute(byte[] ports) {
        this.ports = ports;
    }

    public DirectedRoute then(int port) {
        byte[] longer = Arrays.copyOf(ports, ports.length + 1);
        longer[ports.length] = (byte) port;
        return new DirectedRoute(longer);
    }

    public int hops() {
        return ports.length;
    }

    Payload ports() {
        return Payload.wrap(ports);
    }
}
