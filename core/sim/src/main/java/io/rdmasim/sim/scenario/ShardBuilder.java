package io.rdmasim.sim.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.subnet.SubnetPlan;
import io.rdmasim.sim.subnet.SubnetService;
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
        plan = scenario.cold()
                ? null
                : new SubnetPlan(scenario.fabric(), scenario.sm().host());
    }

    public Simulation build(IntPredicate holds) {
        int nodeCount = scenario.topology().nodes().size();
        Shard shard = new Shard(nodeCount);
        Observer observer = new Observer(detail);
        NavigableMap<Integer, Node> nodes = new TreeMap<>();
        IntStream.range(0, nodeCount).filter(holds).forEach(id -> nodes.put(id, node(id, shard, observer)));
        new FaultScript(scenario, nodes).schedule();
        return new Simulation(shard, observer, nodes, scenario.duration());
    }

    private Node node(int id, Shard shard, Observer observer) {
        Node node = scenario.topology().node(id).isSwitch()
                ? new Switch(id, scenario.fabric(), shard, observer, scenario.seed())
                : new Host(id, scenario.fabric(), scenario.costs().apply(id), shard, observer, scenario.seed());
        if (plan != null) {
            plan.apply(node);
        }
        if (node instanceof Host host) {
            install(host);
        }
        return node;
    }

    private void install(Host host) {
        if (host.id() == scenario.sm().host()) {
            host.install(new SubnetService(scenario.sm(), plan));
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
