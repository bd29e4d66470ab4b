package io.rdmasim.sim.subnet;

import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.SmInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The graph that one sweep found. */
final class Subnet {
    /**
     * The switches, breadth first from the manager by port number. The timing of responses does not affect the order.
     */
    final List<SubnetNode> switches = new ArrayList<>();

    /** The ports that need a LID, in the same order. */
    final List<SubnetPort> endPorts = new ArrayList<>();

    /** Both ends of every link. */
    final List<SubnetPort> linkEnds = new ArrayList<>();

    int topLid;

    private final Long2ObjectHashMap<SubnetNode> nodes = new Long2ObjectHashMap<>();
    private final Long2ObjectHashMap<SubnetPort> endPortsByGuid = new Long2ObjectHashMap<>();
    private final NavigableMap<Integer, SubnetPort> endPortsByLid = new TreeMap<>();

    @Nullable
    SubnetNode node(long guid) {
        return nodes.get(guid);
    }

    SubnetNode add(long guid, boolean isSwitch, int portCount) {
        SubnetNode node = new SubnetNode(guid, isSwitch, portCount);
        nodes.put(guid, node);
        return node;
    }

    @Nullable
    SubnetPort endPort(long guid) {
        return endPortsByGuid.get(guid);
    }

    /** Returns the port that has this LID, or null. Call it only after the LIDs are assigned. */
    @Nullable
    SubnetPort endPortAt(int lid) {
        if (endPortsByLid.isEmpty()) {
            endPorts.forEach(port -> endPortsByLid.put(port.lid, port));
        }
        Map.Entry<Integer, SubnetPort> below = endPortsByLid.floorEntry(lid);
        return below != null && lid < below.getKey() + below.getValue().lidCount ? below.getValue() : null;
    }

    SubnetPort managerPort() {
        return endPorts.get(0);
    }

    int managerLid() {
        return managerPort().lid;
    }

    /** Returns the ports on which another subnet manager answered, the highest-ranking first. */
    Stream<SubnetPort> otherManagers() {
        return endPorts.stream()
                .filter(port -> port.manager != null)
                .sorted(Comparator.comparing(SubnetPort::manager, SmInfo.RANK));
    }

    /** Lists what can be reached from the manager's port, over links that both ends reported. */
    void survey(SubnetPort root) {
        addEndPort(root, DirectedRoute.LOCAL);
        if (root.node.isSwitch) {
            root.node.index = 0;
            switches.add(root.node);
        } else {
            follow(root, DirectedRoute.LOCAL);
        }
        for (int i = 0; i < switches.size(); i++) {
            SubnetNode node = switches.get(i);
            for (int port = 1; port < node.ports.length; port++) {
                follow(node.ports[port], node.ports[0].route());
            }
        }
    }

    private void follow(SubnetPort port, DirectedRoute here) {
        SubnetPort peer = port.peer;
        if (peer == null || !port.hasLink() || !peer.hasLink() || !peer.node.isComplete()) {
            port.peer = null;
            return;
        }
        port.route = here;
        linkEnds.add(port);
        if (peer.node.isSwitch && peer.node.index < 0) {
            peer.node.index = switches.size();
            switches.add(peer.node);
            addEndPort(peer.node.ports[0], here.then(port.number));
        } else if (!peer.node.isSwitch && peer.route == null) {
            addEndPort(peer, here.then(port.number));
            linkEnds.add(peer);
        }
    }

    private void addEndPort(SubnetPort port, DirectedRoute route) {
        port.route = route;
        endPorts.add(port);
        endPortsByGuid.put(port.guid, port);
    }
}
