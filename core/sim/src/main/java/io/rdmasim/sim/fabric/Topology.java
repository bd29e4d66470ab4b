package io.rdmasim.sim.fabric;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.wire.LinkRate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which nodes there are and how they are cabled. A node's id is its position. */
public final class Topology {
    public static final int MAX_PORTS = 254;

    /** The kinds of node. */
    public enum Kind {
        HOST,
        /** An adapter inside a switch. It counts as a host, but runs nothing unless it is named. */
        AGGREGATION_NODE,
        SWITCH
    }

    /** A host's adapter or a switch. {@code description} is its NodeDescription. */
    public record NodeSpec(int id, String name, String description, Kind kind, long guid, int portCount) {
        public boolean isSwitch() {
            return kind == Kind.SWITCH;
        }

        /** Returns the name of the node's machine. For a switch or a standalone adapter, that is the node's name. */
        public String machineName() {
            int slash = name.indexOf('/');
            return slash < 0 ? name : name.substring(0, slash);
        }
    }

    /** A computer with its adapters. An adapter that was not joined to others is a machine with the adapter's name. */
    public record MachineSpec(String name, List<NodeSpec> adapters) {}

    /** One port of one node. */
    public record PortRef(int node, int port) {}

    /** A cable between two ports. {@code rate} is null and {@code latency} is 0 if the topology gives none. */
    public record Cable(PortRef a, PortRef b, @Nullable LinkRate rate, long latency) {
        public PortRef other(PortRef end) {
            return end.equals(a) ? b : a;
        }
    }

    private final List<NodeSpec> nodes = new ArrayList<>();
    private final List<Cable> cables = new ArrayList<>();
    private final List<@Nullable Cable[]> cablesByPort = new ArrayList<>();
    private final Map<String, NodeSpec> byName = new LinkedHashMap<>();
    private final Map<String, MachineSpec> joinedByName = new LinkedHashMap<>();
    private final Map<Integer, MachineSpec> joinedByNode = new LinkedHashMap<>();
    private final Map<PortRef, Long> portGuids = new LinkedHashMap<>();
    private final Map<PortRef, Integer> lids = new LinkedHashMap<>();
    private final Map<PortRef, String> portNames = new LinkedHashMap<>();

    public NodeSpec add(String name, String description, Kind kind, long guid, int portCount) {
        NodeSpec node = new NodeSpec(nodes.size(), name, description, kind, guid, portCount);
        if (byName.putIfAbsent(name, node) != null) {
            throw new IllegalArgumentException("two nodes are named " + name);
        }
        nodes.add(node);
        cablesByPort.add(new Cable[portCount + 1]);
        return node;
    }

    /** Makes adapters one machine. Each is named {@code MACHINE/DEVICE}, and the machine's name stands for the first. */
    public void join(String machine, List<NodeSpec> adapters) {
        MachineSpec joined = new MachineSpec(machine, List.copyOf(adapters));
        if (byName.containsKey(machine) || joinedByName.putIfAbsent(machine, joined) != null) {
            throw new IllegalArgumentException("a machine and another node are both named " + machine);
        }
        adapters.forEach(adapter -> joinedByNode.put(adapter.id, joined));
    }

    public void connect(PortRef a, PortRef b, @Nullable LinkRate rate) {
        connect(a, b, rate, 0);
    }

    public void connect(PortRef a, PortRef b, @Nullable LinkRate rate, long latency) {
        if (cableAt(a) != null || cableAt(b) != null) {
            throw new IllegalArgumentException("a port is cabled twice: " + describe(a) + " to " + describe(b));
        }
        Cable cable = new Cable(a, b, rate, latency);
        cables.add(cable);
        cablesByPort.get(a.node)[a.port] = cable;
        cablesByPort.get(b.node)[b.port] = cable;
    }

    public void setPortGuid(PortRef port, long guid) {
        portGuids.put(port, guid);
    }

    public void setPortName(PortRef port, String name) {
        portNames.put(port, name);
    }

    /** Returns the names, such as {@code swp1}, of the ports that the topology does not call by their numbers. */
    public Map<PortRef, String> portNames() {
        return Collections.unmodifiableMap(portNames);
    }

    /** Returns a port's name, or its number if it has none. */
    public String portName(PortRef port) {
        return portNames.getOrDefault(port, String.valueOf(port.port));
    }

    public void setLid(PortRef port, int lid) {
        lids.put(port, lid);
    }

    /** Returns the LIDs that the topology specifies, as a fabric dump does. A switch's LID is that of its port 0. */
    public Map<PortRef, Integer> lids() {
        return Collections.unmodifiableMap(lids);
    }

    /**
     * Returns a port's GUID. On an adapter it defaults to the node GUID plus the port number. All ports of a switch
     * have the node GUID.
     */
    public long portGuid(PortRef port) {
        NodeSpec node = node(port.node);
        return node.isSwitch() ? node.guid : portGuids.getOrDefault(port, node.guid + port.port);
    }

    public List<NodeSpec> nodes() {
        return Collections.unmodifiableList(nodes);
    }

    public NodeSpec node(int id) {
        return nodes.get(id);
    }

    /** Returns the node with this name, or null. A machine's name selects its first adapter. */
    public @Nullable NodeSpec node(String name) {
        MachineSpec machine = joinedByName.get(name);
        return machine == null ? byName.get(name) : machine.adapters.get(0);
    }

    /** Returns the node with this name, or all adapters of the machine with this name. The list may be empty. */
    public List<NodeSpec> nodesNamed(String name) {
        MachineSpec machine = joinedByName.get(name);
        return machine == null ? Stream.ofNullable(byName.get(name)).toList() : machine.adapters;
    }

    public boolean hasJoinedAdapters() {
        return !joinedByName.isEmpty();
    }

    /** Returns all adapters of the node's machine in order, including the node. For a switch it returns the switch. */
    public List<NodeSpec> siblings(int node) {
        MachineSpec machine = joinedByNode.get(node);
        return machine == null ? List.of(node(node)) : machine.adapters;
    }

    /** Returns the first adapter of the node's machine. For a switch it returns the switch. */
    public int leaderOf(int node) {
        return hasJoinedAdapters() ? siblings(node).get(0).id : node;
    }

    /** Returns how many ports the adapters of the node's machine have together. For a switch it counts the switch's. */
    public int portsOfMachine(int node) {
        int ports = 0;
        for (NodeSpec sibling : siblings(node)) {
            ports += sibling.portCount;
        }
        return ports;
    }

    public String machineName(int node) {
        return node(node).machineName();
    }

    /** Returns an adapter's device name, such as {@code mlx5_1}, or null if it was not joined into a machine. */
    public @Nullable String deviceName(int node) {
        MachineSpec machine = joinedByNode.get(node);
        return machine == null ? null : node(node).name.substring(machine.name.length() + 1);
    }

    public List<MachineSpec> machines() {
        return hosts().stream()
                .filter(host -> leaderOf(host.id) == host.id)
                .map(host -> new MachineSpec(machineName(host.id), siblings(host.id)))
                .toList();
    }

    /**
     * Returns a subnet number for each node. Nodes that can reach each other have the same number. An adapter belongs
     * to the subnet of its first cabled port.
     */
    public int[] subnets() {
        int[] subnet = new int[nodes.size()];
        Arrays.fill(subnet, -1);
        for (int start = 0; start < subnet.length; start++) {
            ArrayDeque<Integer> reached = new ArrayDeque<>(List.of(start));
            for (Integer at = reached.poll(); at != null; at = reached.poll()) {
                if (subnet[at] < 0) {
                    subnet[at] = start;
                    cabledPorts(at).stream()
                            .filter(port -> joinsSubnet(port) && joinsSubnet(peerOf(port)))
                            .forEach(port -> reached.add(peerOf(port).node));
                }
            }
        }
        return subnet;
    }

    /** Every adapter. */
    public List<NodeSpec> hosts() {
        return nodes.stream().filter(node -> !node.isSwitch()).toList();
    }

    public List<NodeSpec> switches() {
        return nodes.stream().filter(NodeSpec::isSwitch).toList();
    }

    public List<Cable> cables() {
        return Collections.unmodifiableList(cables);
    }

    public @Nullable Cable cableAt(PortRef port) {
        return cablesByPort.get(port.node)[port.port];
    }

    public PortRef peerOf(PortRef cabledPort) {
        return requireNonNull(cableAt(cabledPort)).other(cabledPort);
    }

    public List<PortRef> cabledPorts(int node) {
        @Nullable Cable[] byPort = cablesByPort.get(node);
        List<PortRef> cabled = new ArrayList<>(byPort.length);
        for (int port = 1; port < byPort.length; port++) {
            if (byPort[port] != null) {
                cabled.add(new PortRef(node, port));
            }
        }
        return Collections.unmodifiableList(cabled);
    }

    /** The port that carries a node's address: a host's first cabled one, or a switch's own. */
    public PortRef defaultPort(int host) {
        if (node(host).isSwitch()) {
            return new PortRef(host, 0);
        }
        for (int number = 1; number <= node(host).portCount; number++) {
            PortRef port = new PortRef(host, number);
            if (cableAt(port) != null) {
                return port;
            }
        }
        return new PortRef(host, 1);
    }

    public boolean joinsSwitches(Cable cable) {
        return node(cable.a.node).isSwitch() && node(cable.b.node).isSwitch();
    }

    /** How many LIDs the fabric takes: one for each switch and each cabled port of an adapter. */
    public int lidsNeeded() {
        return nodes.stream()
                .mapToInt(node -> node.isSwitch() ? 1 : cabledPorts(node.id).size())
                .sum();
    }

    /** Names a port as a selector of links does. An adapter that is named after its port is not named twice. */
    public String describe(PortRef port) {
        String name = portName(port);
        boolean namesAdapter = portNames.containsKey(port) && name.equals(deviceName(port.node));
        return (namesAdapter ? machineName(port.node) : node(port.node).name) + ":" + name;
    }

    private boolean joinsSubnet(PortRef port) {
        return node(port.node).isSwitch() || port.equals(defaultPort(port.node));
    }
}
