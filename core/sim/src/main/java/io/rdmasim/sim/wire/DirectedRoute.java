package io.rdmasim.sim.wire;

import java.util.Arrays;

/** The output port at each hop of a directed-route SMP, starting with the sender's. */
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
