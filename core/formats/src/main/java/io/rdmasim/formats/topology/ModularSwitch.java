package io.rdmasim.formats.topology;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.LinkRate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Divides a switch that has more cables than one node can have. A real one of that size is a chassis with leaves and
 * spines inside, whose links no cable list shows.
 */
final class ModularSwitch {
    static final int MAX_PORTS = 2048;

    /** Leaves room on a leaf for as many links to the spines, and for rounding those up. */
    private static final int MOST_ON_LEAF = 120;

    private ModularSwitch() {}

    /** Returns the device itself if it is small enough. Otherwise it moves the cables to new leaves, and returns those and their spines. */
    static List<Device> divide(Device device, List<CableList.Cable> cables, Reading reading) {
        int count = device.peers.size();
        if (count <= Topology.MAX_PORTS) {
            return List.of(device);
        }
        if (count > MAX_PORTS || device.role != Role.SWITCH) {
            throw reading.error(
                    device.line,
                    "%s has %s cables, and the limit is %s"
                            .formatted(
                                    device.name, count, device.role == Role.SWITCH ? MAX_PORTS : Topology.MAX_PORTS));
        }
        List<Device> leaves = chips(device, "leaf", roundUp(count, MOST_ON_LEAF));
        int onLeaf = roundUp(count, leaves.size());
        List<Device> spines = chips(device, "spine", roundUp(onLeaf, Topology.MAX_PORTS / leaves.size()));

        Map<Device.Port, Device.Port> moved = new HashMap<>();
        for (Device.Port port : device.sortedPorts()) {
            moved.put(port, leaves.get(moved.size() / onLeaf).port(port.name));
        }
        LinkRate fastest = null;
        for (int index = 0; index < cables.size(); index++) {
            CableList.Cable old = cables.get(index);
            if (moved.containsKey(old.a()) || moved.containsKey(old.b())) {
                cables.set(
                        index,
                        new CableList.Cable(
                                old.line(),
                                moved.getOrDefault(old.a(), old.a()),
                                moved.getOrDefault(old.b(), old.b()),
                                old.rate(),
                                old.latency()));
                cables.get(index).plugIn();
                if (old.rate() != null && (fastest == null || old.rate().bitsPerSecond() > fastest.bitsPerSecond())) {
                    fastest = old.rate();
                }
            }
        }
        for (Device leaf : leaves) {
            for (int link = 0; link < onLeaf; link++) {
                cables.add(new CableList.Cable(
                        device.line, innerPort(leaf), innerPort(spines.get(link % spines.size())), fastest, 0));
                cables.get(cables.size() - 1).plugIn();
            }
        }
        if (cables.size() > CableList.MAX_CABLES) {
            throw reading.error(
                    device.line,
                    "with the links inside %s there are more than the limit of %s"
                            .formatted(device.name, CableList.MAX_CABLES));
        }
        reading.assume(
                "took each switch with more than %s cables as a chassis that does not block, with the switches NAME-leaf1, NAME-spine1 and so on inside"
                        .formatted(Topology.MAX_PORTS));
        return Stream.concat(leaves.stream(), spines.stream()).toList();
    }

    private static List<Device> chips(Device chassis, String kind, int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(number -> {
                    Device chip = new Device(chassis.line, chassis.name + "-" + kind + number);
                    chip.name = chip.label;
                    chip.role = Role.SWITCH;
                    return chip;
                })
                .toList();
    }

    private static Device.Port innerPort(Device chip) {
        return chip.port("internal-" + (chip.peers.size() + 1));
    }

    private static int roundUp(int dividend, int divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}
