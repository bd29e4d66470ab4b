package io.rdmasim.sim.fabric.ethernet;

import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.LinkAdvert;
import io.rdmasim.sim.wire.PortState;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The link-state routing of one switch. It knows the cabling, and learns of remote failures only from the other
 * switches' advertisements. It stops using a failed local port at once, but avoids remote failures only after the
 * reconvergence time.
 */
final class LinkStateRouter {
    static final int NO_PORT = 0;

    private final Node node;
    private final Topology topology;
    private final long reconvergence;
    private final Supplier<List<Integer>> ownGroups;
    private final Timer converge;
    private final BitSet switchPorts = new BitSet();

    /** The latest advertisement from each switch that has sent one. */
    private final NavigableMap<Integer, LinkAdvert> adverts = new TreeMap<>();

    private NavigableMap<Integer, LinkAdvert> inForce = new TreeMap<>();
    private @Nullable ShortestPaths routes;
    private int sequence;

    LinkStateRouter(Node node, Topology topology, long reconvergence, Supplier<List<Integer>> ownGroups) {
        this.node = node;
        this.topology = topology;
        this.reconvergence = reconvergence;
        this.ownGroups = ownGroups;
        converge = node.hardwareClock().timer(this::converged);
        topology.cabledPorts(node.id()).stream()
                .filter(port -> topology.node(topology.peerOf(port).node()).isSwitch())
                .forEach(port -> switchPorts.set(port.port()));
    }

    /**
     * Chooses an output port by ECMP. A flow keeps its port while that port is up. The hash includes the switch's id,
     * so that the levels of the fabric choose independently.
     */
    int portTowards(int otherSwitch, long flow) {
        if (routes == null) {
            routes = new ShortestPaths(topology, node.id(), inForce);
        }
        int[] ports = routes.firstHopsTo(otherSwitch);
        long hash = Digest.fold(Digest.fold(flow, node.id()), 0) >>> 1;
        if (ports.length > 0 && isUp(ports[(int) (hash % ports.length)])) {
            return ports[(int) (hash % ports.length)];
        }
        int[] working = Arrays.stream(ports).filter(this::isUp).toArray();
        return working.length == 0 ? NO_PORT : working[(int) (hash / ports.length % working.length)];
    }

    /** The other switches that have members of an IPv4 group. */
    List<Integer> switchesIn(int group) {
        return adverts.values().stream()
                .filter(advert ->
                        advert.origin() != node.id() && advert.groups().contains(group))
                .map(LinkAdvert::origin)
                .toList();
    }

    /**
     * Advertises a change of a link between switches. A neighbour whose link comes up is sent all advertisements,
     * because it may have missed some.
     */
    void portChanged(Port port) {
        if (switchPorts.get(port.number())) {
            advertise();
            if (isUp(port.number())) {
                adverts.values().forEach(advert -> send(advert, port.number()));
            }
        }
    }

    /** Clears the routing state. The sequence number is kept, so that other switches accept the next advertisement. */
    void forget() {
        converge.cancel();
        adverts.clear();
        inForce = new TreeMap<>();
        routes = null;
    }

    void advertise() {
        if (!node.hasPower()) {
            return;
        }
        List<Integer> down =
                switchPorts.stream().filter(port -> !isUp(port)).boxed().toList();
        heard(new LinkAdvert(node.id(), ++sequence, down, ownGroups.get()), node.port(0));
    }

    void heard(LinkAdvert advert, Port from) {
        LinkAdvert known = adverts.get(advert.origin());
        if (known != null && known.sequence() >= advert.sequence()) {
            return;
        }
        adverts.put(advert.origin(), advert);
        switchPorts.stream().filter(port -> port != from.number() && isUp(port)).forEach(port -> send(advert, port));
        if (!advert.downPorts().equals(known == null ? List.of() : known.downPorts()) && !converge.isArmed()) {
            converge.arm(reconvergence);
        }
    }

    private void converged() {
        inForce = new TreeMap<>(adverts);
        routes = null;
        node.recorder().count(Counter.ROUTING_UPDATES);
        node.recorder().emit(new FabricEvent.RoutingUpdate(node.now(), node.id(), adverts.size()));
    }

    private void send(LinkAdvert advert, int port) {
        node.port(port).transmit(advert.from(Addresses.mac(node.id(), 0)));
    }

    private boolean isUp(int port) {
        return node.port(port).state() == PortState.ACTIVE;
    }
}
