package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.formats.Units;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Mtu;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Reads the sections that describe the hardware and its management: {@code fabric}, {@code sm} and {@code machines}. */
final class FabricReader {
    private static final long CABLE = 100 * NANOSECOND;
    /** OpenSM's default. */
    private static final int SMPS_IN_FLIGHT = 4;
    /** Links this long would starve a manager with so small a window. */
    private static final long LONG_LINK = 100 * MICROSECOND;

    private static final int SMPS_IN_FLIGHT_ON_LONG_LINKS = 1024;

    private FabricReader() {}

    static Section section(Setting fabric) {
        return fabric.section("topology", "link_layer", "timing", "start", "rate", "mtu", "link_training");
    }

    static Fabric fabric(Section section, Topology topology) {
        section.choice("link_layer", "infiniband");
        long hostLatency = CABLE;
        long switchLatency = CABLE;
        Setting timing = section.orEmpty("timing");
        if (!timing.isText()) {
            Section latencies = timing.section("host", "switch");
            hostLatency = latencies.positiveTime("host", CABLE);
            switchLatency = latencies.positiveTime("switch", CABLE);
        } else if (section.choice("timing", "wire", "coarse").equals("coarse")) {
            hostLatency = MILLISECOND;
        }
        LinkRate rate =
                section.find("rate").map(value -> value.parse(Units::rate)).orElse(LinkRate.of(4, LaneSpeed.EDR));
        long mtu = section.find("mtu").map(value -> value.parse(Units::bytes)).orElse(4096L);
        if (!Mtu.isValid(mtu)) {
            throw section.require("mtu").error("must be 256, 512, 1024, 2048 or 4096");
        }
        return new Fabric(topology, hostLatency, switchLatency, rate, (int) mtu, section.time("link_training", SECOND));
    }

    static SmSettings sm(Setting setting, Fabric fabric, Selectors selectors, Advice advice) {
        Section section = setting.section(
                "hosts", "routing", "sweep_interval", "smp_timeout", "smp_retries", "smps_in_flight", "query_time");
        section.choice("routing", "minhop");
        List<Topology.NodeSpec> hosts = section.find("hosts")
                .map(selectors::hosts)
                .orElse(selectors.ordinaryHosts().subList(0, 1));
        if (hosts.size() > 1) {
            throw section.require("hosts")
                    .error("selects " + hosts.size() + " hosts, but only one subnet manager is supported");
        }
        Topology.NodeSpec host = hosts.get(0);
        if (fabric.topology().cabledPorts(host.id()).isEmpty()) {
            throw setting.error(
                    "the subnet manager's host, " + host.name() + ", has no cable; name another in sm.hosts");
        }
        long timeout = section.positiveTime("smp_timeout", 200 * MILLISECOND);
        advice.checkTimeout(section.orEmpty("smp_timeout"), timeout);
        int window = fabric.hostLatency() >= LONG_LINK ? SMPS_IN_FLIGHT_ON_LONG_LINKS : SMPS_IN_FLIGHT;
        return new SmSettings(
                host.id(),
                section.time("sweep_interval", 10 * SECOND),
                timeout,
                section.integer("smp_retries", 0, 100, 3),
                section.integer("smps_in_flight", 1, 65_536, window),
                section.time("query_time", 10 * MICROSECOND));
    }

    /** A later entry adds to an earlier one for the same host. */
    static IntFunction<Costs> machines(Setting machines, Topology topology, Selectors selectors) {
        Costs[] byNode = new Costs[topology.nodes().size()];
        Arrays.fill(byNode, Costs.standard());
        for (Setting item : machines.list()) {
            Section machine = item.section("hosts", "device", "costs");
            machine.choice("device", "hca");
            List<String> keys = Stream.concat(Arrays.stream(Cost.values()).map(Cost::toString), Stream.of("jitter"))
                    .toList();
            Section costs = new Section(machine.orEmpty("costs"), keys);
            for (Topology.NodeSpec host :
                    machine.find("hosts").map(selectors::hosts).orElseGet(selectors::ordinaryHosts)) {
                byNode[host.id()] = changed(byNode[host.id()], costs);
            }
        }
        return node -> byNode[node];
    }

    private static Costs changed(Costs base, Section changes) {
        NavigableMap<Cost, Long> overrides = new TreeMap<>(base.overrides());
        for (Cost cost : Cost.values()) {
            changes.find(cost.toString()).ifPresent(value -> overrides.put(cost, value.time()));
        }
        return new Costs(overrides, changes.number("jitter", 0, 1, base.jitter()));
    }
}
