package io.rdmasim.sim.rig;

import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.FabricSettings.LinkLayer;
import io.rdmasim.sim.fabric.FabricSettings.Timing;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.host.verbs.Quirks;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.ManagerSpec.PartitionSpec;
import io.rdmasim.sim.scenario.ScenarioSpec;
import io.rdmasim.sim.scenario.app.AppKind;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.ServerSpec;
import io.rdmasim.sim.scenario.fault.CrashFault;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.scenario.fault.FaultKind;
import io.rdmasim.sim.scenario.fault.LossFault;
import io.rdmasim.sim.scenario.fault.PortDownFault;
import io.rdmasim.sim.scenario.fault.RandomPacketFault;
import io.rdmasim.sim.scenario.fault.RestartFault;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.wire.PacketKind;
import io.rdmasim.sim.wire.Pkey;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The words in which a test describes its scenario. Whatever it leaves out has the default that a file would give it. */
public final class Parts {
    public static final Keys ON_ROCE = linkLayer(LinkLayer.ROCE);

    /** The subnet manager has to bring the fabric up. */
    public static final Part COLD = start(ScenarioSpec.Start.COLD);

    private Parts() {}

    /** Hosts with one port each, on one switch. */
    public static Topology star(int hosts) {
        return Generators.star(hosts, 1);
    }

    /** The names from {@code hFIRST} to {@code hLAST}. */
    public static String[] hosts(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(number -> "h" + number)
                .toArray(String[]::new);
    }

    public static String[] switchesOf(Topology topology) {
        return topology.switches().stream().map(Topology.NodeSpec::name).toArray(String[]::new);
    }

    public static Part all(Part... parts) {
        return scenario -> Stream.of(parts).forEach(part -> part.addTo(scenario));
    }

    public static Part seed(long seed) {
        return scenario -> scenario.seed(seed);
    }

    /** The default is an hour. */
    public static Part duration(long time) {
        return scenario -> scenario.duration(time);
    }

    public static Part start(ScenarioSpec.Start start) {
        return scenario -> scenario.cold(start == ScenarioSpec.Start.COLD);
    }

    public static <R extends Record> Keys set(Keys.Accessor<R> key, Object value) {
        return Keys.DEFAULTS.and(key, value);
    }

    public static Keys set(Enum<?> key, Object value) {
        return Keys.DEFAULTS.and(key, value);
    }

    public static Keys linkLayer(LinkLayer layer) {
        return set(FabricSettings::linkLayer, layer);
    }

    /** Long links would starve a subnet manager with OpenSM's small window, so they come with a large one. */
    public static Part timing(Timing timing) {
        return all(
                set(FabricSettings::timing, timing),
                timing != Timing.WIRE ? sm(set(SmSettings.Timers::smpsInFlight, 1024)) : all());
    }

    /** Links between switches keep the latency of a short cable. */
    public static Keys hostLatency(long time) {
        return set(
                FabricSettings::timing,
                RecordFiller.fill(FabricSettings.Latencies.class, set(FabricSettings.Latencies::ofHosts, time)));
    }

    /** Keys of {@code Machine} for the hosts that are named, or else for all. */
    public static Part machines(Keys keys, String... hosts) {
        return hosts.length == 0
                ? scenario -> scenario.everyMachine(keys)
                : scenario -> Stream.of(hosts).forEach(host -> scenario.machine(host, keys));
    }

    public static Keys device(DeviceModel model) {
        return set(Quirks::model, model);
    }

    /** Keys of {@code ManagerSpec} for every subnet manager. */
    public static Part sm(Keys keys) {
        return scenario -> scenario.everyManager(keys);
    }

    /** Runs a subnet manager on each of these hosts and switches, with falling priority. */
    public static Part managers(String... nodes) {
        return scenario -> Stream.of(nodes).forEach(node -> scenario.manager(node, Keys.DEFAULTS));
    }

    /** Runs one more subnet manager, which has keys of its own. */
    public static Part manager(String node, Keys keys) {
        return scenario -> scenario.manager(node, keys);
    }

    /** The manager needs the default partition first. It is added without full members unless it stands there. */
    public static Keys partitions(PartitionSpec... partitions) {
        List<PartitionSpec> listed = new ArrayList<>(List.of(partitions));
        if (!listed.isEmpty() && Pkey.partitionOf(listed.get(0).pkey()) != Pkey.DEFAULT_PARTITION) {
            listed.add(0, partition(Pkey.DEFAULT_PARTITION, 0));
        }
        return set(ManagerSpec::partitions, listed);
    }

    public static PartitionSpec partition(int pkey, int level, String... full) {
        return partition(pkey, level, List.of(full), List.of());
    }

    public static PartitionSpec partition(int pkey, int level, List<String> full, List<String> limited) {
        return new PartitionSpec(
                pkey, Optional.of(new Selector(full)), Optional.of(new Selector(limited)), level, Optional.empty());
    }

    public static AppPart app(Class<? extends AppKind> kind) {
        return new AppPart(kind, Keys.DEFAULTS);
    }

    public static AppPart server() {
        return app(ServerSpec.class);
    }

    public static AppPart client() {
        return app(ClientSpec.class);
    }

    /** The key {@code to} of any app. */
    public static Keys to(String... servers) {
        return Keys.DEFAULTS.selecting("to", servers);
    }

    public static FaultPart fault(Class<? extends FaultKind> kind) {
        return new FaultPart(kind, Keys.DEFAULTS, List.of(), List.of(), false, null);
    }

    public static FaultPart crash() {
        return fault(CrashFault.class);
    }

    public static FaultPart restart() {
        return fault(RestartFault.class);
    }

    public static FaultPart portDown() {
        return fault(PortDownFault.class);
    }

    public static FaultPart loss(double rate) {
        return fault(LossFault.class).with(RandomPacketFault.Packets::rate, rate);
    }

    public static FaultPart drop(PacketKind... kinds) {
        return fault(DropFault.class).with(DropFault::packets, EnumSet.copyOf(List.of(kinds)));
    }

    /** The kinds of packet whose names begin with this word, such as {@code rc} or {@code cm}. */
    public static PacketKind[] every(String family) {
        return Stream.of(PacketKind.values())
                .filter(kind -> kind.toString().startsWith(family + "."))
                .toArray(PacketKind[]::new);
    }
}
