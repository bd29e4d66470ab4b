package io.rdmasim.sim.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.FabricShard;
import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.ethernet.EthernetSwitch;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.host.nic.PathPool;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.scenario.program.Program;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.subnet.SubnetPlan;
import io.rdmasim.sim.subnet.SubnetService;
import io.rdmasim.sim.ulp.ipoib.IpStack;
import io.rdmasim.sim.ulp.rsocket.Rsocket;
import io.rdmasim.sim.ulp.sdp.SdpSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Builds any part of a scenario's fabric. The parts behave the same however they are cut. */
public final class ShardBuilder {
    private final Scenario scenario;
    private final Detail detail;

    /** One for each subnet that is configured when the run starts. */
    private final List<SubnetPlan> plans;

    public ShardBuilder(Scenario scenario, Detail detail) {
        this.scenario = scenario;
        this.detail = detail;
        plans = scenario.cold() ? List.of() : plans(scenario);
    }

    public Scenario scenario() {
        return scenario;
    }

    /** Builds the nodes that {@code holds} accepts. It must accept all adapters of a machine or none. */
    public Simulation build(IntPredicate holds) {
        int nodeCount = scenario.topology().nodes().size();
        Shard shard = new Shard(nodeCount);
        Observer observer = new Observer(detail);
        FabricShard part = new FabricShard(scenario.fabric(), holds, shard, observer, scenario.seed());
        PathPool paths = new PathPool();
        NavigableMap<Integer, Node> nodes = new TreeMap<>();
        Launcher.Session programs = scenario.launcher().open();
        IntStream.range(0, nodeCount)
                .filter(id -> holds.test(id) && scenario.topology().leaderOf(id) == id)
                .forEach(id -> build(id, part, paths, programs).forEach(node -> nodes.put(node.id(), node)));
        Map<Integer, SubnetService> managers = new TreeMap<>();
        Simulation simulation =
                new Simulation(shard, observer, nodes, new FaultScript(scenario, nodes, managers), managers, programs);
        for (SmSettings settings : scenario.managers()) {
            if (holds.test(settings.node())) {
                SubnetService service = new SubnetService(
                        settings,
                        scenario.topology(),
                        plans.stream()
                                .filter(plan -> plan.managerNode() == settings.node())
                                .findFirst()
                                .orElse(null));
                managers.put(settings.node(), service);
                simulation.install(settings.node(), service);
            }
        }
        scenario.faults().forEach(simulation.faults()::schedule);
        simulation.endAt(scenario.duration());
        return simulation;
    }

    private static List<SubnetPlan> plans(Scenario scenario) {
        int[] subnets =
                scenario.managers().size() < 2 ? null : scenario.topology().subnets();
        Map<Integer, List<SmSettings>> bySubnet = new TreeMap<>();
        for (SmSettings manager : scenario.managers()) {
            bySubnet.computeIfAbsent(subnets == null ? 0 : subnets[manager.node()], unused -> new ArrayList<>())
                    .add(manager);
        }
        return bySubnet.values().stream()
                .map(managers -> new SubnetPlan(scenario.fabric(), SmSettings.highest(managers, scenario.topology())))
                .toList();
    }

    /** Builds a switch, or all adapters of the machine whose first adapter has this id. */
    private List<? extends Node> build(int id, FabricShard part, PathPool paths, Launcher.Session programs) {
        if (!scenario.topology().node(id).isSwitch()) {
            Host host = new Host(id, part, this::machine, ShardBuilder::sockets, paths);
            host.adapters().forEach(this::configure);
            installApps(host, programs);
            return host.adapters();
        }
        if (scenario.fabric().roce() != null) {
            return List.of(new EthernetSwitch(id, part));
        }
        Switch managed = new Switch(id, part);
        configure(managed);
        return List.of(managed);
    }

    private void configure(ManagedNode node) {
        plans.forEach(plan -> plan.apply(node));
    }

    private Machine machine(int host) {
        Machine machine = scenario.machines().apply(host);
        return scenario.runsManager(host) ? machine.forSubnetManager() : machine;
    }

    private static Sockets sockets(AppProcess process, Sockets.Protocol protocol) {
        return protocol == Sockets.Protocol.SDP ? SdpSocket.open(process) : Rsocket.open(process);
    }

    private void installApps(Host host, Launcher.Session programs) {
        for (Hca adapter : host.adapters()) {
            if (scenario.machines().apply(adapter.id()).ipoib() != null) {
                adapter.install(device -> device.resolveAddressesBy(IpStack.of(device)));
            }
        }
        for (int index = 0; index < scenario.apps().size(); index++) {
            Deployment app = scenario.apps().get(index);
            for (Hca adapter : host.adapters()) {
                Function<AppContext, App> program = app.programs().get(adapter.id());
                if (program instanceof Program) {
                    Program.connect(adapter, programs);
                }
                if (program != null) {
                    host.install(adapter, app.name(), index, app.start(), program);
                }
            }
        }
    }
}
