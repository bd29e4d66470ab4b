package io.rdmasim.formats.scenario;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.formats.yaml.Overrides;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Deployment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads {@code apps}: what all have in common, and which reader takes the rest. */
final class AppReader {
    /** Reads the keys of one kind of app, and gives its program for each host. */
    interface Kind {
        List<String> keys();

        NavigableMap<Integer, Function<AppContext, App>> read(Section app, String name, List<NodeSpec> hosts);
    }

    static final List<String> COMMON_KEYS = List.of("app", "name", "hosts", "start");

    private final Peers peers;
    private final Advice advice;
    private final long duration;
    private final Map<String, Kind> builtIn = new LinkedHashMap<>();
    private final CustomApps custom;
    private final Map<String, Setting> names = new HashMap<>();

    AppReader(Fabric fabric, Advice advice, Peers peers, long duration, CustomApps custom, List<Setting> allApps) {
        this.peers = peers;
        this.advice = advice;
        this.duration = duration;
        this.custom = custom;

        ConnectionReader connections = new ConnectionReader(fabric, advice);
        new EchoApps(peers, connections, advice).addTo(builtIn);
        new VerbsApps(fabric, peers, connections).addTo(builtIn);
        new SocketApps(fabric, peers, connections).addTo(builtIn);
        new NvmeApps(peers, connections, allApps).addTo(builtIn);
    }

    Deployment read(Setting item) {
        Setting kindSetting = item.entries().get("app");
        if (kindSetting == null) {
            throw item.error(
                    "'app' is missing: " + String.join(", ", builtIn.keySet()) + ", or the full name of a class");
        }
        String written = kindSetting.text();
        boolean isClass = written.contains(".");
        String kindName = isClass ? Overrides.shortName(written) : kindSetting.choice(List.copyOf(builtIn.keySet()));
        Kind kind = isClass ? custom.kindOf(kindSetting, item) : requireNonNull(builtIn.get(kindName));
        Setting given = item.entries().get("name");
        String name = given == null ? uniqueName(kindSetting, kindName) : uniqueName(given, given.text());
        Section app = new Section(
                item,
                Stream.of(COMMON_KEYS, isClass ? List.<String>of() : List.of("adapter"), kind.keys())
                        .flatMap(List::stream)
                        .toList());
        long start = app.time("start", 0);
        if (start >= duration) {
            advice.warn(app.require("start"), "the run ends before this app starts");
        }
        return new Deployment(name, start, kind.read(app, name, peers.hosts(app, !isClass)));
    }

    private String uniqueName(Setting setting, String name) {
        if (!name.matches("[\\w-]+")) {
            throw setting.error("a name holds only letters, digits, - and _, as it becomes part of metric names");
        }
        Setting earlier = names.put(name, setting);
        if (earlier != null) {
            throw setting.error(
                    "the app at " + earlier.place() + " is also called '" + name + "'; give each its own name");
        }
        return name;
    }
}
