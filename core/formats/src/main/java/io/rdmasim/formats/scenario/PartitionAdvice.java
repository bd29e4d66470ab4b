package io.rdmasim.formats.scenario;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Placements;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ServerChoice;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.wire.Pkey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Warns of each app whose hosts the partitions keep from ever reaching their peers. */
final class PartitionAdvice {
    private static final String PKEY_DROPS = "packets.dropped.bad_pkey";

    /** The P_Key tables that one manager writes. */
    private record Tables(SmSettings manager, Map<NodeSpec, List<Integer>> byHost) {
        List<Integer> of(NodeSpec host) {
            return byHost.computeIfAbsent(
                    host, unused -> manager.ports().pkeysOf(host.guid(), host.id() == manager.node()));
        }

        boolean matchAt(int index, NodeSpec one, NodeSpec other) {
            return index < Math.min(of(one).size(), of(other).size())
                    && Pkey.match(of(one).get(index), of(other).get(index));
        }

        boolean matchAnywhere(NodeSpec one, NodeSpec other) {
            return of(one).stream().anyMatch(own -> of(other).stream().anyMatch(theirs -> Pkey.match(own, theirs)));
        }
    }

    private final Scenario scenario;
    private final Selectors selectors;
    private final Advice advice;

    /** The first master's, and then those that a restart brings. */
    private final List<Tables> tables;

    private PartitionAdvice(Scenario scenario, Selectors selectors, Advice advice) {
        this.scenario = scenario;
        this.selectors = selectors;
        this.advice = advice;
        tables = Stream.concat(
                        Stream.of(scenario.managers()),
                        scenario.faults().stream().map(fault -> fault.changes().managers()))
                .filter(managers -> !managers.isEmpty())
                .map(managers -> new Tables(SmSettings.highest(managers, scenario.topology()), new HashMap<>()))
                .toList();
    }

    /** {@code apps} are the scenario's, as they were written. A scenario that expects P_Key drops means to have them. */
    static void check(
            Scenario scenario, List<Setting> apps, List<Expectation> expectations, Selectors selectors, Advice advice) {
        boolean intended = expectations.stream()
                .map(expectation -> expectation.check(Map.of(PKEY_DROPS, 0L)))
                .anyMatch(verdict -> verdict.metric().equals(PKEY_DROPS) && !verdict.passed());
        boolean partitioned = scenario.managers().stream()
                .anyMatch(manager -> !manager.ports().partitions().isEmpty());
        if (intended || !partitioned) {
            return;
        }
        PartitionAdvice partitions = new PartitionAdvice(scenario, selectors, advice);
        for (int index = 0; index < apps.size(); index++) {
            Setting app = apps.get(index);
            if (app.get("app").text().contains(".")) {
                partitions.checkOwnApp(app);
            } else if (app.has("to") || app.has("pattern")) {
                partitions.checkBuiltIn(
                        app, scenario.apps().get(index), new AppAdapters(scenario.topology(), selectors, apps));
            }
        }
    }

    private void checkBuiltIn(Setting app, Deployment deployment, AppAdapters adapters) {
        List<NodeSpec> hosts = adapters.of(app);
        List<NodeSpec> servers = app.has("to")
                ? adapters.serversOf(app)
                : Placements.permutation(hosts, scenario.seed(), deployment.name());
        long fanout = app.has("fanout")
                ? app.get("fanout").integer(1, servers.size())
                : is(app.get("app"), "client|nvmeof-host") ? servers.size() : 1;
        ServerChoice choice = new ServerChoice(hosts, servers, (int) fanout);
        for (int client = 0; client < hosts.size(); client++) {
            NodeSpec from = hosts.get(client);
            for (NodeSpec to : choice.serversOf(client)) {
                Optional<String> cause = lastingObstacle(app, from, to);
                if (cause.isPresent()) {
                    advice.warn(
                            app.get(app.has("to") ? "to" : "pattern"),
                            "%s can never reach %s: %s".formatted(from.name(), to.name(), cause.get()));
                    return;
                }
            }
        }
    }

    /** Only the app knows its peers, so a warning is due only for a host that can reach no other that runs an app. */
    private void checkOwnApp(Setting app) {
        List<NodeSpec> all = scenario.apps().stream()
                .flatMap(each -> each.programs().keySet().stream())
                .distinct()
                .map(scenario.topology()::node)
                .toList();
        selectors.hosts(app.get("hosts")).stream()
                .filter(host -> all.size() > 1
                        && all.stream()
                                .noneMatch(other -> other.id() != host.id()
                                        && tables.stream().anyMatch(each -> each.matchAnywhere(host, other))))
                .findFirst()
                .ifPresent(host -> advice.warn(
                        app.get("hosts"),
                        host.name() + " can never reach another host that runs an app: it shares no partition with one"
                                + " in which either is a full member; see sm.partitions"));
    }

    private Optional<String> lastingObstacle(Setting app, NodeSpec from, NodeSpec to) {
        return from.id() == to.id()
                        || tables.stream()
                                .anyMatch(each -> obstacle(app, each, from, to).isEmpty())
                ? Optional.empty()
                : obstacle(app, tables.get(0), from, to);
    }

    private Optional<String> obstacle(Setting app, Tables pkeys, NodeSpec from, NodeSpec to) {
        boolean byHand = is(app.get("app"), ".*-pingpong") || is(app.get("connect"), "manual");
        boolean overIpoib = is(app.get("app"), "netperf")
                || scenario.machines().apply(from.id()).ipoib() != null;
        if (!byHand && overIpoib) {
            return pkeys.matchAt(0, from, to)
                    ? Optional.empty()
                    : Optional.of("IPoIB runs in the default partition, and both are limited members of it, as are all"
                            + " hosts that sm.partitions does not list as full; add {pkey: 0x7fff, full: all}");
        }
        if (!pkeys.matchAnywhere(from, to)) {
            return Optional.of("both are limited members of the default partition, and they share no other in which"
                    + " either is a full member; see sm.partitions");
        }
        return byHand ? wrongIndex(app.get("qp"), pkeys, from, to) : Optional.empty();
    }

    /** Both ends of a queue pair that is connected by hand use the same index. */
    private static Optional<String> wrongIndex(Setting qp, Tables pkeys, NodeSpec from, NodeSpec to) {
        int index = qp.has("pkey_index") ? (int) qp.get("pkey_index").integer(0, Integer.MAX_VALUE) : 0;
        if (pkeys.matchAt(index, from, to)) {
            return Optional.empty();
        }
        String remedy = IntStream.range(0, pkeys.of(from).size())
                .filter(other -> pkeys.matchAt(other, from, to))
                .mapToObj(other -> "use qp.pkey_index: " + other)
                .findFirst()
                .orElse("the partition that they share has a different index on each; see sm.partitions");
        return Optional.of(
                "their P_Keys at index %s are not of one partition with a full member; %s".formatted(index, remedy));
    }

    private static boolean is(Setting setting, String pattern) {
        return !setting.items().isEmpty() && setting.text().matches("(?i)" + pattern);
    }
}
