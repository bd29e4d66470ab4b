package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.scenario.app.AppKind;
import io.rdmasim.sim.scenario.app.AppSpec;
import io.rdmasim.sim.scenario.app.UserAppSpec;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Chooses, on machines with several adapters, the one that an app uses and the one at which it reaches its server. */
final class AppAdapters {
    private final Resolution resolution;
    private final Topology topology;
    private final List<AppSpec> allApps;

    AppAdapters(Resolution resolution, List<AppSpec> allApps) {
        this.resolution = resolution;
        this.allApps = allApps;
        topology = resolution.topology();
    }

    /**
     * Returns one adapter for each machine of the app's {@code hosts}: the one that {@code adapter} names, or else the
     * first that is selected.
     */
    List<NodeSpec> of(AppSpec app) {
        boolean named = app.adapter().isPresent() && !(app.kind() instanceof UserAppSpec);
        return machines(app.hosts()).stream()
                .map(adapters -> named ? named(resolution.origin(app).get("adapter"), adapters) : adapters.get(0))
                .toList();
    }

    /** Implements {@link AppResolver#adapters}. */
    List<List<NodeSpec>> allOf(AppSpec app) {
        return app.adapter().isPresent() ? of(app).stream().map(List::of).toList() : machines(app.hosts());
    }

    /** Implements {@link AppResolver#serverAdapters}. */
    List<List<NodeSpec>> serverAdapters(Selector to, Predicate<AppKind> serves) {
        Set<NodeSpec> listening = allApps.stream()
                .filter(other -> serves.test(other.kind()))
                .flatMap(server -> allOf(server).stream())
                .flatMap(List::stream)
                .collect(Collectors.toSet());
        return machines(to).stream()
                .map(adapters -> adapters.stream().anyMatch(listening::contains)
                        ? adapters.stream().filter(listening::contains).toList()
                        : adapters)
                .toList();
    }

    /** Implements {@link AppResolver#servers}. {@code own} is one of the client's adapters. */
    List<NodeSpec> servers(Selector to, NodeSpec own, Predicate<AppKind> serves) {
        List<List<NodeSpec>> machines = machines(to);
        if (machines.stream().allMatch(adapters -> adapters.size() == 1)) {
            return machines.stream().map(adapters -> adapters.get(0)).toList();
        }
        String rail = topology.deviceName(own.id());
        Set<NodeSpec> listening = allApps.stream()
                .filter(other -> serves.test(other.kind()))
                .flatMap(server -> of(server).stream())
                .collect(Collectors.toSet());
        Comparator<NodeSpec> preference = Comparator.comparing((NodeSpec adapter) -> !listening.contains(adapter))
                .thenComparing(adapter -> !Objects.equals(topology.deviceName(adapter.id()), rail));
        return machines.stream()
                .map(adapters -> Collections.min(adapters, preference))
                .toList();
    }

    private List<List<NodeSpec>> machines(Selector selector) {
        return resolution.selectors().byMachine(resolution.origin(selector));
    }

    private NodeSpec named(Setting name, List<NodeSpec> adapters) {
        if (!topology.hasJoinedAdapters()) {
            throw name.error("needs machines with several adapters: a rails topology, or fabric.adapters: joined");
        }
        List<String> devices = adapters.stream()
                .map(adapter -> String.valueOf(topology.deviceName(adapter.id())))
                .toList();
        if (!devices.contains(name.text())) {
            throw name.error("%s has no adapter '%s' among those selected; it has %s"
                    .formatted(topology.machineName(adapters.get(0).id()), name.text(), String.join(", ", devices)));
        }
        return adapters.get(devices.indexOf(name.text()));
    }
}
