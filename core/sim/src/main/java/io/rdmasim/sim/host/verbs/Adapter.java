package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.QpInit;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.nic.Transmitter;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Qpn;
import java.util.List;
import java.util.function.Function;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** What an adapter holds between two boots: its queue pairs, its memory keys and what waits at its ports. */
public final class Adapter {
    /** The exponent of the time that it may take to acknowledge. */
    public static final int ACK_DELAY = 15;

    private static final int FIRST_QPN = 0x11;

    private final Node node;
    private final Clock clock;
    private final List<Transmitter> transmitters;
    private final int defaultPort;
    private final Function<Qp, Transport> transports;
    private final Int2ObjectHashMap<Qp> qps = new Int2ObjectHashMap<>();
    private final Int2ObjectHashMap<Mr> regions = new Int2ObjectHashMap<>();
    private int nextQpn = FIRST_QPN;
    private int nextKey = 0x100;

    /** {@code transmitters} are those of ports 1, 2, ... */
    public Adapter(
            Node node,
            Clock clock,
            List<Transmitter> transmitters,
            int defaultPort,
            Function<Qp, Transport> transports) {
        this.node = node;
        this.clock = clock;
        this.transmitters = transmitters;
        this.defaultPort = defaultPort;
        this.transports = transports;
    }

    public long guid() {
        return node.spec().guid();
    }

    public Clock clock() {
        return clock;
    }

    public Recorder recorder() {
        return node.recorder();
    }

    public Port defaultPort() {
        return node.port(defaultPort);
    }

    public Transmitter transmitter(int port) {
        return transmitters.get(port - 1);
    }

    /** Gives the packet to its queue pair. Returns why that was not possible, or null. */
    public @Nullable DropReason deliver(Packet packet) {
        Qp qp = qps.get(packet.destQp);
        return qp == null ? DropReason.NO_QP : qp.receive(packet);
    }

    boolean hasPort(int port) {
        return node.hasPort(port);
    }

    Qp newQp(Pd pd, QpInit init) {
        int number;
        do {
            number = nextQpn;
            nextQpn = number == Qpn.MAX ? FIRST_QPN : number + 1;
        } while (qps.containsKey(number));
        Qp qp = new Qp(this, pd, number, init);
        qps.put(number, qp);
        return qp;
    }

    Transport newTransport(Qp qp) {
        return transports.apply(qp);
    }

    Mr newMr(Pd pd, long address, long length, int access) {
        Mr region = new Mr(pd, nextKey++, address, length, access);
        regions.put(region.lkey(), region);
        return region;
    }

    @Nullable
    Mr region(int key) {
        return regions.get(key);
    }

    void remove(Qp qp) {
        qps.remove(qp.number());
    }

    void remove(Mr region) {
        regions.remove(region.lkey());
    }

    /** Nothing here is observable, so the tables' order does not matter. */
    void release(VerbsContext context) {
        qps.values().stream()
                .filter(qp -> qp.pd().context() == context)
                .toList()
                .forEach(Qp::release);
        regions.values().stream()
                .filter(region -> region.pd().context() == context)
                .toList()
                .forEach(this::remove);
    }
}
