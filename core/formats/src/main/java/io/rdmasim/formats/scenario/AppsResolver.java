package io.rdmasim.formats.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.PortSpace;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.ScenarioSpec;
import io.rdmasim.sim.scenario.app.AppKind;
import io.rdmasim.sim.scenario.app.AppResolver;
import io.rdmasim.sim.scenario.app.AppSpec;
import io.rdmasim.sim.scenario.app.ProgramSpec;
import io.rdmasim.sim.scenario.app.UserAppSpec;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Resolves the entries of {@code apps}, and keeps two of them from taking one name or one port. */
final class AppsResolver {
    /**
     * The peers to which an app's hosts connect.
     *
     * @param connections null for a user's app or program, which alone knows its peers
     */
    record Traffic(Source source, List<NodeSpec> hosts, AppResolver.@Nullable Connections connections) {}

    private record Listener(int host, AppResolver.PortSpace space, int port) {}

    private final List<AppSpec> entries;
    private final ScenarioSpec scenario;
    private final Resolution resolution;
    private final Footprint footprint;
    private final UserApps userApps;
    private final ProgramPaths paths;
    private final AppAdapters adapters;
    private final Map<String, Setting> names = new HashMap<>();
    private final Map<Listener, String> listeners = new HashMap<>();
    private final List<Traffic> traffic = new ArrayList<>();
    private int realPrograms;

    AppsResolver(
            List<AppSpec> entries,
            ScenarioSpec scenario,
            Resolution resolution,
            Footprint footprint,
            UserApps userApps,
            ProgramPaths paths) {
        this.paths = paths;
        this.entries = entries;
        this.scenario = scenario;
        this.resolution = resolution;
        this.footprint = footprint;
        this.userApps = userApps;
        adapters = new AppAdapters(resolution, entries);
    }

    /** Resolves the apps, leaving out those that have errors. */
    List<Deployment> resolve() {
        return resolution.each(entries, this::deploy);
    }

    /** Returns the peers of each app. The list is complete only after {@link #resolve}. */
    List<Traffic> traffic() {
        return traffic;
    }

    private Deployment deploy(AppSpec spec) {
        Entry entry = new Entry(spec, uniqueName(spec), adapters.of(spec));
        if (spec.start() >= scenario.duration()) {
            entry.warn("start", "the run ends before this app starts");
        }
        return new Deployment(
                entry.name,
                spec.start(),
                spec.kind().programs(entry),
                spec.kind().usesManagementNetwork(),
                spec.kind() instanceof ProgramSpec);
    }

    private String uniqueName(AppSpec spec) {
        String name = spec.name().orElse(spec.kind().name());
        Setting setting = resolution.origin(spec).get(spec.name().isPresent() ? "name" : "app");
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

    private final class Entry extends WrittenAt implements AppResolver {
        private final AppSpec spec;
        private final String name;
        private final List<NodeSpec> hosts;

        Entry(AppSpec spec, String name, List<NodeSpec> hosts) {
            super(resolution.origin(spec), resolution.advice());
            this.spec = spec;
            this.name = name;
            this.hosts = hosts;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public int index() {
            return entries.indexOf(spec);
        }

        @Override
        public List<NodeSpec> hosts() {
            return hosts;
        }

        @Override
        public List<List<NodeSpec>> adapters() {
            return adapters.allOf(spec);
        }

        @Override
        public List<NodeSpec> servers(Selector to, Predicate<AppKind> serves) {
            return adapters.servers(to, hosts.get(0), serves);
        }

        @Override
        public List<List<NodeSpec>> serverAdapters(Selector to, Predicate<AppKind> serves) {
            return adapters.serverAdapters(to, serves);
        }

        @Override
        public Fabric fabric() {
            return resolution.fabric();
        }

        @Override
        public long seed() {
            return scenario.seed();
        }

        @Override
        public List<AppKind> allApps() {
            return entries.stream().map(AppSpec::kind).toList();
        }

        @Override
        public int listen(List<NodeSpec> servers, PortSpace space, int port) {
            for (NodeSpec host : servers) {
                String other = listeners.put(new Listener(host.id(), space, port), name);
                if (other != null) {
                    throw error(
                            "port",
                            "the app '%s' already listens on port %s of %s".formatted(other, port, host.name()));
                }
            }
            return port;
        }

        @Override
        public void connect(Connections connections) {
            traffic.add(new Traffic(this, hosts, connections));
        }

        @Override
        public void reserve(long connectionsPerHost) {
            footprint.add(setting(""), hosts.size(), connectionsPerHost);
        }

        @Override
        public void reservePrograms() {
            traffic.add(new Traffic(this, hosts, null));
            realPrograms += hosts.size();
            if (realPrograms > ProgramSpec.MAX_PROGRAMS) {
                throw error(
                        "hosts",
                        "makes %s real programs in all, and the limit is %s"
                                .formatted(realPrograms, ProgramSpec.MAX_PROGRAMS));
            }
        }

        @Override
        public String locate(String key, Optional<String> folder, String path) {
            try {
                return paths.locate(index(), folder, path);
            } catch (InvalidPathException e) {
                throw error(key, "is not a path: " + e.getReason());
            }
        }

        @Override
        public Function<AppContext, App> load(UserAppSpec app) {
            traffic.add(new Traffic(this, hosts, null));
            return userApps.load(setting(""));
        }
    }
}
