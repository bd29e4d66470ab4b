package io.rdmasim.sim.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Sockets;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.ethernet.EthernetSwitch;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.subnet.SubnetPlan;
import io.rdmasim.sim.subnet.SubnetService;
import io.rdmasim.sim.ulp.ipoib.IpStack;
import io.rdmasim.sim.ulp.rsocket.Rsocket;
import io.rdmasim.sim.ulp.sdp.SdpSocket;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds any part of a scenario's fabric. The parts behave the same however they are cut. */
public final class ShardBuilder {
    private final Scenario scenario;
    private final Detail detail;
    private final @Nullable SubnetPlan plan;

    public ShardBuilder(Scenario scenario, Detail detail) {
        this.scenario = scenario;
        this.detail = detail;
        plan = scenario.managers().isEmpty() || scenario.cold()
                ? null
                : new SubnetPlan(scenario.fabric(), SmSettings.highest(scenario.managers(), scenario.topology()));
    }

    public Simulation build(IntPredicate holds) {
        int nodeCount = scenario.topology().nodes().size();
        Shard shard = new Shard(nodeCount);
        Observer observer = new Observer(detail);
        NavigableMap<Integer, Node> nodes = new TreeMap<>();
        IntStream.range(0, nodeCount).filter(holds).forEach(id -> nodes.put(id, node(id, shard, observer)));
        Map<Integer, SubnetService> managers = new TreeMap<>();
        Simulation simulation =
                new Simulation(shard, observer, nodes, new FaultScript(scenario, nodes, managers), managers);
        for (SmSettings settings : scenario.managers()) {
            if (holds.test(settings.node())) {
                SubnetService service = new SubnetService(
                        settings,
                        scenario.topology(),
                        plan != null && plan.managerNode() == settings.node() ? plan : null);
                managers.put(settings.node(), service);
                simulation.install(settings.node(), service);
            }
        }
        scenario.faults().forEach(simulation.faults()::schedule);
        return simulation;
    }

    private Node node(int id, Shard shard, Observer observer) {
        Fabric fabric = scenario.fabric();
        Node node = !scenario.topology().node(id).isSwitch()
                ? new Host(id, fabric, machine(id), ShardBuilder::sockets, shard, observer, scenario.seed())
                : fabric.roce() == null
                        ? new Switch(id, fabric, shard, observer, scenario.seed())
                        : new EthernetSwitch(id, fabric, shard, observer, scenario.seed());
        if (plan != null) {
            plan.apply((ManagedNode) node);
        }
        if (node instanceof Host host) {
            install(host);
        }
        return node;
    }

    private Machine machine(int host) {
        Machine machine = scenario.machines().apply(host);
        return scenario.managers().stream().anyMatch(manager -> manager.node() == host)
                ? machine.forSubnetManager()
                : machine;
    }

    private static Sockets sockets(AppProcess process, Sockets.Protocol protocol) {
        return protocol == Sockets.Protocol.SDP ? SdpSocket.open(process) : Rsocket.open(process);
    }

    private void install(Host host) {
        if (scenario.machines().apply(host.id()).ipoib() != null) {
            host.install(kernel -> kernel.resolveAddressesBy(IpStack.of(kernel)));
        }

        for (int index = 0; index < scenario.apps().size(); index++) {
            Deployment app = scenario.apps().get(index);
            Function<AppContext, App> program = app.programs().get(host.id());
            if (program != null) {
                host.install(app.name(), index, app.start(), program);
            }
        }
    }
}
