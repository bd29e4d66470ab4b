package io.rdmasim.sim.fabric;

import io.rdmasim.sim.fabric.Topology.Kind;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayList;
import java.util.List;

/** Regular topologies. Hosts are numbered leaf by leaf, and a switch's lower ports face down. */
public final class Generators {
    private static final long SWITCH_GUIDS = 0x0002_c900_0000_0000L;
    private static final long HOST_GUIDS = 0x0002_c903_0000_0000L;

    private final Topology topology = new Topology();

    private Generators() {}

    /**
     * Builds a single switch with hosts. The switch's ports go first to port 1 of every host, then to port 2, and so
     * on.
     */
    public static Topology star(int hosts, int portsPerHost) {
        Generators fabric = new Generators();
        int leaf = fabric.hostsAndLeaves(1, hosts, hosts * portsPerHost, portsPerHost);
        for (int at = hosts; at < hosts * portsPerHost; at++) {
            fabric.cable(leaf, at + 1, at % hosts, at / hosts + 1);
        }
        return fabric.topology;
    }

    /** Two levels, with one cable from each leaf to each spine. */
    public static Topology leafSpine(int leafCount, int spineCount, int hostsPerLeaf) {
        Generators fabric = new Generators();
        int leaves = fabric.hostsAndLeaves(leafCount, hostsPerLeaf, hostsPerLeaf + spineCount);
        int spines = fabric.switches("spine", spineCount, leafCount);
        for (int leaf = 0; leaf < leafCount; leaf++) {
            for (int spine = 0; spine < spineCount; spine++) {
                fabric.cable(leaves + leaf, hostsPerLeaf + 1 + spine, spines + spine, leaf + 1);
            }
        }
        return fabric.topology;
    }

    /**
     * Adapter r of every machine is cabled to a leaf of rail r, and every leaf to every spine. The machines are shared evenly
     * among {@code groups} sets of leaves; leaf g * rails + r serves rail r of set g.
     */
    public static Topology rails(int machines, int rails, int spineCount, int groups) {
        Generators fabric = new Generators();
        Topology topology = fabric.topology;
        for (int machine = 0; machine < machines; machine++) {
            List<Topology.NodeSpec> adapters = new ArrayList<>();
            for (int rail = 0; rail < rails; rail++) {
                adapters.add(topology.add(
                        "h" + machine + "/mlx5_" + rail,
                        "h" + machine + " mlx5_" + rail,
                        Kind.HOST,
                        HOST_GUIDS + 16L * (topology.nodes().size() + 1),
                        1));
            }
            topology.join("h" + machine, adapters);
        }
        int perLeaf = (machines + groups - 1) / groups;
        int leaves = fabric.switches("leaf", groups * rails, perLeaf + spineCount);
        int spines = fabric.switches("spine", spineCount, groups * rails);
        for (int adapter = 0; adapter < machines * rails; adapter++) {
            int machine = adapter / rails;
            fabric.cable(leaves + machine / perLeaf * rails + adapter % rails, machine % perLeaf + 1, adapter, 1);
        }
        for (int leaf = 0; leaf < groups * rails; leaf++) {
            for (int spine = 0; spine < spineCount; spine++) {
                fabric.cable(leaves + leaf, perLeaf + 1 + spine, spines + spine, leaf + 1);
            }
        }
        if (spineCount == 0) {
            // Each rail is a subnet with its own manager. LIDs are kept unique across the rails, so that a LID in an
            // event identifies one node.
            topology.nodes().forEach(node -> topology.setLid(topology.defaultPort(node.id()), node.id() + 1));
        }
        return topology;
    }

    /** Three levels of switches with {@code radix} ports each, in {@code radix} pods. */
    public static Topology fatTree(int radix) {
        Generators fabric = new Generators();
        int half = radix / 2;
        int leaves = fabric.hostsAndLeaves(radix * half, half, radix);
        int spines = fabric.switches("spine", radix * half, radix);
        int cores = fabric.switches("core", half * half, radix);
        for (int pod = 0; pod < radix; pod++) {
            for (int i = 0; i < half; i++) {
                for (int up = 0; up < half; up++) {
                    fabric.cable(leaves + pod * half + i, half + 1 + up, spines + pod * half + up, i + 1);
                    fabric.cable(spines + pod * half + i, half + 1 + up, cores + i * half + up, pod + 1);
                }
            }
        }
        return fabric.topology;
    }

    /**
     * Builds a torus: each switch is cabled to the next in every dimension, with wraparound. One dimension is a ring.
     */
    public static Topology torus(List<Integer> sizes, int hostsPerSwitch) {
        Generators fabric = new Generators();
        int count = sizes.stream().reduce(1, (product, size) -> product * size);
        int first = fabric.hostsAndLeaves(count, hostsPerSwitch, hostsPerSwitch + 2 * sizes.size());
        int stride = 1;
        int port = hostsPerSwitch + 1;
        for (int size : sizes) {
            for (int at = 0; at < count && size > 1; at++) {
                int next = at / stride % size == size - 1 ? at - (size - 1) * stride : at + stride;
                fabric.cable(first + at, port, first + next, port + 1);
            }
            stride *= size;
            port += 2;
        }
        return fabric.topology;
    }

    /**
     * Builds a dragonfly. The switches of a group are fully connected, and every two groups share one cable. A group's
     * global cables are spread evenly over its switches.
     */
    public static Topology dragonfly(int groups, int switchesPerGroup, int hostsPerSwitch) {
        Generators fabric = new Generators();
        int first = fabric.hostsAndLeaves(
                groups * switchesPerGroup, hostsPerSwitch, dragonflyPorts(groups, switchesPerGroup, hostsPerSwitch));
        int firstGlobal = hostsPerSwitch + switchesPerGroup;
        for (int group = 0; group < groups; group++) {
            int base = first + group * switchesPerGroup;
            for (int one = 0; one < switchesPerGroup; one++) {
                for (int other = one + 1; other < switchesPerGroup; other++) {
                    fabric.cable(base + one, hostsPerSwitch + other, base + other, hostsPerSwitch + one + 1);
                }
            }
            // Each group numbers the others from 0, leaving itself out.
            for (int other = group + 1; other < groups; other++) {
                fabric.cable(
                        base + (other - 1) % switchesPerGroup,
                        firstGlobal + (other - 1) / switchesPerGroup,
                        first + other * switchesPerGroup + group % switchesPerGroup,
                        firstGlobal + group / switchesPerGroup);
            }
        }
        return fabric.topology;
    }

    public static int dragonflyPorts(int groups, int switchesPerGroup, int hostsPerSwitch) {
        return hostsPerSwitch + switchesPerGroup - 1 + (groups + switchesPerGroup - 2) / switchesPerGroup;
    }

    /** Adds hosts and their leaf switches, and returns the id of the first leaf. */
    private int hostsAndLeaves(int leafCount, int hostsPerLeaf, int leafPorts) {
        return hostsAndLeaves(leafCount, hostsPerLeaf, leafPorts, 1);
    }

    private int hostsAndLeaves(int leafCount, int hostsPerLeaf, int leafPorts, int hostPorts) {
        int hosts = leafCount * hostsPerLeaf;
        for (int host = 0; host < hosts; host++) {
            topology.add("h" + host, "h" + host, Kind.HOST, HOST_GUIDS + 16L * (host + 1), hostPorts);
        }
        int leaves = switches("leaf", leafCount, leafPorts);
        for (int host = 0; host < hosts; host++) {
            cable(leaves + host / hostsPerLeaf, host % hostsPerLeaf + 1, host, 1);
        }
        return leaves;
    }

    /** Adds switches, and returns the id of the first. */
    private int switches(String prefix, int count, int ports) {
        int first = topology.nodes().size();
        for (int i = 0; i < count; i++) {
            topology.add(prefix + i, prefix + i, Kind.SWITCH, SWITCH_GUIDS + first + i, ports);
        }
        return first;
    }

    private void cable(int node, int port, int peer, int peerPort) {
        topology.connect(new PortRef(node, port), new PortRef(peer, peerPort), null);
    }
}
