package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses, on machines with several adapters, the one that an app uses and the one at which it reaches its server. */
final class AppAdapters {
    private final Topology topology;
    private final Selectors selectors;
    private final List<Setting> allApps;

    AppAdapters(Topology topology, Selectors selectors, List<Setting> allApps) {
        this.topology = topology;
        this.selectors = selectors;
        this.allApps = allApps;
    }

    /** One for each machine of the app's {@code hosts}: the one that {@code adapter} names, or else the first that is selected. */
    List<NodeSpec> of(Setting app) {
        return selectors.byMachine(app.get("hosts")).stream()
                .map(adapters -> !app.has("adapter") ? adapters.get(0) : named(app.get("adapter"), adapters))
                .toList();
    }

    /**
     * One for each machine of the app's {@code to}. An adapter on which a server of the scenario listens comes first, and
     * then the one on the app's own rail.
     */
    List<NodeSpec> serversOf(Setting app) {
        List<List<NodeSpec>> machines = selectors.byMachine(app.get("to"));
        if (machines.stream().allMatch(adapters -> adapters.size() == 1)) {
            return machines.stream().map(adapters -> adapters.get(0)).toList();
        }
        String rail = topology.deviceName(of(app).get(0).id());
        Set<NodeSpec> listening = allApps.stream()
                .filter(other -> serves(other, app))
                .flatMap(server -> of(server).stream())
                .collect(Collectors.toSet());
        Comparator<NodeSpec> preference = Comparator.comparing((NodeSpec adapter) -> !listening.contains(adapter))
                .thenComparing(adapter -> !Objects.equals(topology.deviceName(adapter.id()), rail));
        return machines.stream()
                .map(adapters -> Collections.min(adapters, preference))
                .toList();
    }

    private static boolean serves(Setting server, Setting client) {
        String pair = (client.get("app").text() + " " + server.get("app").text()).toLowerCase(Locale.ROOT);
        return server.has("hosts")
                && (pair.equals("client server") || pair.equals("nvmeof-host nvmeof-target"))
                && portOf(server).equals(portOf(client));
    }

    /** Both pairs of apps have this default. */
    private static String portOf(Setting app) {
        return app.has("port") ? app.get("port").text() : "4420";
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
