package io.rdmasim.sim.rig;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.PortSpace;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.app.AppKind;
import io.rdmasim.sim.scenario.app.AppResolver;
import io.rdmasim.sim.scenario.app.AppSpec;
import io.rdmasim.sim.scenario.app.UserAppSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Tells an app where it runs. The checks between apps are left to the reader of scenario files. */
record Placement(AppSpec app, Fabric fabric, long seed, List<AppKind> allApps, int index)
        implements AppResolver, Unwritten {
    Deployment deploy() {
        return new Deployment(
                name(), app.start(), app.kind().programs(this), app.kind().usesManagementNetwork(), /* real= */ false);
    }

    @Override
    public String name() {
        return app.name().orElse(app.kind().name());
    }

    @Override
    public List<NodeSpec> hosts() {
        return ScenarioBuilder.nodes(fabric.topology(), app.hosts());
    }

    @Override
    public List<List<NodeSpec>> adapters() {
        return hosts().stream()
                .map(host -> fabric.topology().siblings(host.id()))
                .toList();
    }

    @Override
    public List<NodeSpec> servers(Selector to, Predicate<AppKind> serves) {
        return ScenarioBuilder.nodes(fabric.topology(), to);
    }

    @Override
    public List<List<NodeSpec>> serverAdapters(Selector to, Predicate<AppKind> serves) {
        return servers(to, serves).stream()
                .map(host -> fabric.topology().siblings(host.id()))
                .toList();
    }

    @Override
    public int listen(List<NodeSpec> servers, PortSpace space, int port) {
        return port;
    }

    @Override
    public void connect(Connections connections) {}

    @Override
    public void reserve(long connectionsPerHost) {}

    @Override
    public void reservePrograms() {
        throw new UnsupportedOperationException("the model's tests start no real program");
    }

    @Override
    public String locate(String key, Optional<String> folder, String path) {
        return path;
    }

    @Override
    public Function<AppContext, App> load(UserAppSpec user) {
        throw new UnsupportedOperationException("a test runs its own code in Rig.process");
    }
}
