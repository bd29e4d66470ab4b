package io.rdmasim.sim.ulp.tcp;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.ulp.ipoib.IpStack;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.TcpSegment;
import io.rdmasim.sim.wire.TcpSegment.Flow;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** A host's TCP. It passes each segment to its connection, and answers with RST if there is none. */
final class Tcp {
    private static final int FIRST_EPHEMERAL_PORT = 32_768;
    private static final int EPHEMERAL_PORTS = 28_232;

    final Driver driver;
    final IpStack ip;
    final RandomGenerator random;

    /** The connections, keyed by their incoming flow. */
    private final Map<Flow, Consumer<TcpSegment>> connections = new LinkedHashMap<>();

    private final Map<Integer, Integer> listeningWindows = new TreeMap<>();
    private int packetId;

    private Tcp(IbDevice ibDevice, IpStack ip) {
        this.ip = ip;
        driver = ibDevice.load("tcp");
        random = ibDevice.random("tcp");
        ip.onPacket(this::received);
    }

    static Tcp of(IbDevice ibDevice) {
        IpStack ip = IpStack.of(ibDevice);
        return ibDevice.module(Tcp.class, booted -> new Tcp(booted, ip));
    }

    int mss() {
        return ip.mtu() - TcpSegment.HEADER_BYTES;
    }

    /** Listens on a port. Data that arrives on its connections is acknowledged and discarded. */
    void listen(int port, int window) {
        listeningWindows.put(port, window);
    }

    /** Stops listening and forgets the port's connections. Each peer gets an RST when it next sends. */
    void stopListening(int port) {
        listeningWindows.remove(port);
        connections.keySet().removeIf(flow -> flow.destinationPort() == port);
    }

    /** Takes a free port, and returns the outgoing direction. */
    Flow open(Gid server, int port, Consumer<TcpSegment> connection) {
        Flow flow;
        do {
            flow = new Flow(ip.address(), FIRST_EPHEMERAL_PORT + random.nextInt(EPHEMERAL_PORTS), server, port);
        } while (connections.putIfAbsent(flow.reversed(), connection) != null);
        return flow;
    }

    void close(Flow outgoing) {
        connections.remove(outgoing.reversed());
    }

    void send(TcpSegment segment) {
        ip.send(segment.flow().destination(), segment.headers(packetId++), segment.length());
    }

    private void received(Payload packet) {
        TcpSegment segment = TcpSegment.decode(packet);
        if (segment == null) {
            return;
        }
        Flow flow = segment.flow();
        Integer window = listeningWindows.get(flow.destinationPort());
        if (window != null && segment.flags() == TcpSegment.SYN) {
            connections.computeIfAbsent(flow, unused -> new TcpSink(this, segment, window)::received);
        }
        Consumer<TcpSegment> connection = connections.get(flow);
        if (connection != null) {
            connection.accept(segment);
        } else if (!segment.has(TcpSegment.RST)) {
            send(new TcpSegment(
                    flow.reversed(), segment.ack(), segment.seq() + 1, TcpSegment.RST | TcpSegment.ACK, 0, 0, 0));
        }
    }
}
