package io.rdmasim.sim.scenario;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.subnet.PortPolicy;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Packet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** An entry of {@code sm}, as it is written. */
public record ManagerSpec(
        @Key(
                unit = Unit.HOSTS,
                absent = "the first host that has a cable",
                doc = "A manager runs on each of these hosts.")
        Optional<Selector> hosts,

        @Key(unit = Unit.SWITCHES, absent = "none", doc = "A manager runs on each of these switches.")
        Optional<Selector> switches,

        @Key(
                min = 0,
                max = HIGHEST_PRIORITY,
                absent = "falling, so that the first listed wins",
                doc = "The manager with the highest priority becomes master. Among equals, the lowest GUID wins.")
        OptionalInt priority,

        @Key(absent = "`minhop`, or `file` if `tables` is given", doc = "The [routing engine](subnet.md#routing).")
        Optional<Routing.Engine> routing,

        @Key(unit = Unit.SWITCHES, absent = "found by the engine", doc = "The top switches, for `updn` and `ftree`.")
        Optional<Selector> roots,

        @Key(
                absent = "none",
                doc = "The file for the engine `file`. It holds the output of `dump_fts`, or of `ibroute` for every"
                        + " switch, or OpenSM's dump.")
        Optional<String> tables,

        @Key(
                fallback = "0",
                min = 0,
                max = 7,
                doc = "Each adapter's port gets 2^lmc LIDs, on different routes where there are any.")
        int lmc,

        @Key(
                doc = "The [partitions](subnet.md#partitions). Without any, all hosts are full members of the"
                        + " default partition.")
        List<PartitionSpec> partitions,

        @Key(
                fallback = "2048",
                unit = Unit.MTU,
                doc = "The MTU of IPoIB's broadcast group, unless `fabric.mtu` is less. An IP packet in datagram"
                        + " mode has 4 bytes less.")
        int broadcastMtu,

        @Key(
                min = 0,
                max = Packet.MANAGEMENT_LANE,
                absent = "the ports' own tables",
                doc = "The virtual lane of each service level, from level 0 on. A list of fewer than 16 is"
                        + " repeated. A level that maps to lane 15 has its packets discarded.")
        Optional<List<Integer>> sl2vl,

        @Key(
                fallback = "18",
                min = 0,
                max = 31,
                doc = "The head-of-queue lifetime at a port that faces a switch is 4.096 µs × 2^hoq_life. From"
                        + " 20 on it is unlimited.")
        int hoqLife,

        @Key(
                fallback = "16",
                min = 0,
                max = 31,
                doc = "The head-of-queue lifetime at a port that faces an adapter, in the same encoding as"
                        + " `hoq_life`.")
        int leafHoqLife,

        @Inline SmSettings.Timers timers) {
    public static final int HIGHEST_PRIORITY = 15;
    private static final int SERVICE_LEVELS = 16;

    /** An entry of {@code partitions}. */
    public record PartitionSpec(
            @Key(min = 1, max = 0xffff, doc = "The partition's P_Key, as in `0x8001`. Its top bit is ignored.")
            int pkey,

            @Key(unit = Unit.HOSTS, absent = "none", doc = "The hosts that are full members.")
            Optional<Selector> full,

            @Key(unit = Unit.HOSTS, absent = "none", doc = "The hosts that are limited members.")
            Optional<Selector> limited,

            @Key(
                    fallback = "0",
                    min = 0,
                    max = SERVICE_LEVELS - 1,
                    doc = "The service level of the partition's connections.")
            int sl,

            @Key(unit = Unit.LABEL, absent = "none", doc = "A name by which `--set` can address this partition.")
            Optional<String> name) {}

    /** Checks the keys for the ports against the fabric. {@code resolved} are the partitions, with their members. */
    public PortPolicy ports(Fabric fabric, List<PortPolicy.Partition> resolved, Source source) {
        int switchCount = fabric.topology().switches().size();
        long lids = switchCount + ((fabric.topology().lidsNeeded() - switchCount + 1L) << lmc) - 1;
        if (lids > Lid.MAX_UNICAST) {
            throw source.error(
                    "lmc", "makes the fabric need %s LIDs, and a subnet has %s".formatted(lids, Lid.MAX_UNICAST));
        }
        return new PortPolicy(
                lmc,
                resolved,
                sl2vl.map(lanes -> laneOfEachLevel(lanes, fabric, source)).orElse(List.of()),
                hoqLife,
                leafHoqLife,
                broadcastMtu);
    }

    private static List<Integer> laneOfEachLevel(List<Integer> lanes, Fabric fabric, Source source) {
        if (lanes.isEmpty() || lanes.size() > SERVICE_LEVELS) {
            throw source.error("sl2vl", "expected 1 to 16 lanes, one for each service level");
        }
        for (int level = 0; level < lanes.size(); level++) {
            if (lanes.get(level) >= fabric.dataLanes() && lanes.get(level) != Packet.MANAGEMENT_LANE) {
                throw source.error(
                        "sl2vl." + level,
                        "the fabric has lanes 0 to " + (fabric.dataLanes() - 1)
                                + ", and 15 discards; see fabric.virtual_lanes");
            }
        }
        return IntStream.range(0, SERVICE_LEVELS)
                .mapToObj(level -> lanes.get(level % lanes.size()))
                .toList();
    }
}
