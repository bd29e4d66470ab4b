package io.rdmasim.sim.host;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.cm.IbCm;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Transmitter;
import io.rdmasim.sim.host.rdmacm.RdmaCm;
import io.rdmasim.sim.host.rdmacm.StaticNeighbours;
import io.rdmasim.sim.host.rxe.Transports;
import io.rdmasim.sim.host.sa.PathClient;
import io.rdmasim.sim.host.verbs.Adapter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Everything on a host that a crash destroys. */
public final class Kernel {
    private final Clock clock;
    private final Adapter adapter;
    private final MadLayer mads;
    private final RdmaCm rdmaCm;
    private final List<Consumer<Port>> portListeners = new ArrayList<>();

    Kernel(Host host, Topology topology, int boot) {
        clock = new Clock(host);
        List<Transmitter> transmitters = IntStream.rangeClosed(1, host.spec().portCount())
                .mapToObj(host::port)
                .map(port -> new Transmitter(port, clock, packet -> host.emit(packet, port)))
                .toList();
        adapter = new Adapter(
                host, clock, transmitters, topology.defaultPort(host.id()).port(), Transports::of);
        mads = new MadLayer(host, adapter, host.random("mad-" + boot));
        IbCm cm = new IbCm(adapter, mads, host.cpu(), host.random("ib-cm-" + boot));
        rdmaCm = new RdmaCm(
                adapter,
                cm,
                new PathClient(mads),
                new StaticNeighbours(topology, host.id()),
                host.cpu(),
                host.random("rdma-cm-" + boot));
    }

    public Clock clock() {
        return clock;
    }

    public Adapter adapter() {
        return adapter;
    }

    public MadLayer mads() {
        return mads;
    }

    public void onPortChange(Consumer<Port> listener) {
        portListeners.add(listener);
    }

    RdmaCm rdmaCm() {
        return rdmaCm;
    }

    void portChanged(Port port) {
        portListeners.forEach(listener -> listener.accept(port));
    }
}
