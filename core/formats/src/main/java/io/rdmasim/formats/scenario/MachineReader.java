package io.rdmasim.formats.scenario;

import static java.util.Objects.requireNonNullElse;

import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.host.mad.GsiReceiveQueue;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.host.sa.PathCaching;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.Quirks;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Reads {@code machines}. A later entry adds to an earlier one for the same host. */
final class MachineReader {
    private static final String MAD_QUEUE = "mad_recv_queue_size";
    private static final String SLOT_OFFSET = "rxe_slot_offset";
    private static final String CONNECT_DEADLINE = "nvme_connect_deadline";
    /** Just behind the ring's two indexes. */
    private static final int LEAST_SLOT_OFFSET = 260;

    private MachineReader() {}

    static IntFunction<Machine> read(Setting machines, Fabric fabric, Selectors selectors) {
        Machine[] byNode = new Machine[fabric.topology().nodes().size()];
        Arrays.fill(
                byNode,
                new Machine(
                        Quirks.of(DeviceModel.HCA), Costs.standard(), PathCaching.OFF, 1, OptionalInt.empty(), null));
        for (Setting item : machines.list()) {
            Section machine =
                    item.section("hosts", "device", "quirks", "costs", "path_cache", "cm_workers", MAD_QUEUE, "ipoib");
            machine.find("ipoib").ifPresent(value -> requireInfiniband(value, fabric));
            // Hosts that were alike stay one object.
            Map<Machine, Machine> changed = new HashMap<>();
            for (NodeSpec host : machine.find("hosts").map(selectors::hosts).orElseGet(selectors::ordinaryHosts)) {
                byNode[host.id()] = changed.computeIfAbsent(byNode[host.id()], before -> changed(before, machine));
            }
        }
        return node -> byNode[node];
    }

    static void requireInfiniband(Setting setting, Fabric fabric) {
        if (fabric.roce() != null) {
            throw setting.error("needs IPoIB, which runs only on InfiniBand");
        }
    }

    private static Machine changed(Machine before, Section machine) {
        return new Machine(
                quirks(before.quirks(), machine),
                costs(before.costs(), new Section(machine.orEmpty("costs"), keys(Cost.values(), "jitter"))),
                machine.find("path_cache").map(MachineReader::caching).orElse(before.pathCaching()),
                machine.integer("cm_workers", 1, 1024, before.cmWorkers()),
                machine.find(MAD_QUEUE).isEmpty()
                        ? before.madRecvQueueSize()
                        : machine.optionalInteger(MAD_QUEUE, GsiReceiveQueue.MIN_SIZE, GsiReceiveQueue.MAX_SIZE),
                machine.find("ipoib").isEmpty()
                        ? before.ipoib()
                        : ipoib(requireNonNullElse(before.ipoib(), IpoibSettings.DEFAULT), machine.require("ipoib")));
    }

    private static Quirks quirks(Quirks before, Section machine) {
        Section quirks = new Section(machine.orEmpty("quirks"), keys(Quirk.values(), SLOT_OFFSET, CONNECT_DEADLINE));
        NavigableMap<Quirk, Boolean> overrides = new TreeMap<>(before.overrides());
        for (Quirk quirk : Quirk.values()) {
            quirks.find(quirk.toString()).ifPresent(value -> overrides.put(quirk, value.flag()));
        }
        return new Quirks(
                machine.find("device")
                        .map(value -> value.choice(List.of(DeviceModel.values())))
                        .orElse(before.model()),
                overrides,
                quirks.integer(SLOT_OFFSET, LEAST_SLOT_OFFSET, 4096, before.rxeSlotOffset()),
                quirks.timeOrNever(CONNECT_DEADLINE, before.nvmeConnectDeadline()));
    }

    private static IpoibSettings ipoib(IpoibSettings before, Setting setting) {
        Section ipoib = setting.section("mode", "recv_queue_size", "stale_after");
        return new IpoibSettings(
                ipoib.find("mode")
                        .map(value ->
                                value.choice(List.of("datagram", "connected")).equals("connected"))
                        .orElse(before.connected()),
                ipoib.integer("recv_queue_size", 2, 8192, before.receiveQueue()),
                ipoib.positiveTime("stale_after", before.staleAfter()));
    }

    private static PathCaching caching(Setting setting) {
        if (setting.choice(List.of("true", "false", "subscribed", "yes", "no", "on", "off"))
                .equals("subscribed")) {
            return PathCaching.SUBSCRIBED;
        }
        return setting.flag() ? PathCaching.ON : PathCaching.OFF;
    }

    private static Costs costs(Costs before, Section changes) {
        NavigableMap<Cost, Long> overrides = new TreeMap<>(before.overrides());
        for (Cost cost : Cost.values()) {
            changes.find(cost.toString()).ifPresent(value -> overrides.put(cost, value.time()));
        }
        return new Costs(overrides, changes.number("jitter", 0, 1, before.jitter()));
    }

    private static List<String> keys(Object[] named, String... more) {
        return Stream.concat(Arrays.stream(named).map(Object::toString), Stream.of(more))
                .toList();
    }
}
