package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.formats.Units;
import io.rdmasim.formats.topology.JoinedAdapters;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Mtu;
import io.rdmasim.sim.wire.PortInfo;
import java.util.List;
import java.util.stream.Stream;

/** Reads {@code fabric}. */
final class FabricReader {
    private static final long CABLE = 100 * NANOSECOND;

    private static final List<String> ROCE_KEYS = List.of("ip", "flow_control", "reconvergence");

    private FabricReader() {}

    static Section section(Setting fabric) {
        return new Section(
                fabric,
                Stream.concat(
                                Stream.of(
                                        "topology",
                                        "link_layer",
                                        "timing",
                                        "start",
                                        "rate",
                                        "mtu",
                                        "link_training",
                                        "buffer",
                                        "virtual_lanes",
                                        "adapters"),
                                ROCE_KEYS.stream())
                        .toList());
    }

    /** The topology with its adapters joined, if the scenario asks for that. */
    static Topology machines(Section section, Topology topology) {
        boolean joined = section.choice("adapters", "separate", "joined").equals("joined");
        if (!joined && topology.hasJoinedAdapters() && section.find("adapters").isPresent()) {
            throw section.require("adapters").error("the adapters of a rails topology are always joined");
        }
        return joined ? section.require("adapters").parse(unused -> JoinedAdapters.of(topology)) : topology;
    }

    static Fabric fabric(Section section, Topology topology) {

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
                section.find("rate").map(value -> value.parse(Units::rate)).orElse(Fabric.USUAL_RATE);
        int mtu = section.find("mtu").map(FabricReader::mtu).orElse(4096);
        return new Fabric(
                topology,
                hostLatency,
                switchLatency,
                rate,
                mtu,
                section.time("link_training", SECOND),
                section.find("virtual_lanes")
                        .map(value -> value.choice(PortInfo.LANE_COUNTS))
                        .orElse(8),
                buffer(section, 64 << 10),
                isRoce(section) ? roce(section) : null);
    }

    static int mtu(Setting setting) {
        long mtu = setting.parse(Units::bytes);
        if (!Mtu.isValid(mtu)) {
            throw setting.error("must be 256, 512, 1024, 2048 or 4096");
        }
        return (int) mtu;
    }

    /** Keys of the other link layer are only warned of, so that --set can move a scenario from one to the other. */
    static void warnOfUnusedKeys(Section section, Setting sm, Advice advice) {
        if (!isRoce(section)) {
            ROCE_KEYS.forEach(
                    key -> section.find(key).ifPresent(value -> advice.warn(value, "has no effect on InfiniBand")));
            return;
        }
        section.find("virtual_lanes").ifPresent(value -> advice.warn(value, "has no effect on RoCE"));
        if (!sm.items().isEmpty()) {
            advice.warn(sm, "has no effect on RoCE, which has no subnet manager");
        }
        if (section.choice("start", "up", "cold").equals("cold")) {
            advice.warn(section.require("start"), "has no effect on RoCE, which is up from the start");
        }
    }

    private static boolean isRoce(Section section) {
        return section.choice("link_layer", "infiniband", "roce").equals("roce");
    }

    private static long buffer(Section section, long usual) {
        long buffer =
                section.find("buffer").map(value -> value.parse(Units::bytes)).orElse(usual);
        if (buffer > 1L << 40) {
            throw section.require("buffer").error("must be at most 1TiB");
        }
        return buffer;
    }

    private static RoceSettings roce(Section section) {
        return new RoceSettings(
                section.choice("ip", "ipv4", "ipv6").equals("ipv6"),
                section.choice("flow_control", "pfc", "none").equals("pfc"),
                buffer(section, 256 << 10),
                section.time("reconvergence", 50 * MILLISECOND));
    }
}
