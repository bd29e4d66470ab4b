package io.rdmasim.formats.scenario;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.app.AppResolver;
import io.rdmasim.sim.scenario.app.ServerChoice;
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

    /** The first master's tables, followed by those that each restart of a manager brings. */
    private final List<Tables> tables;

    private PartitionAdvice(Scenario scenario) {
        this.scenario = scenario;
        tables = Stream.concat(
                        Stream.of(scenario.managers()),
                        scenario.faults().stream().map(fault -> fault.changes().managers()))
                .filter(managers -> !managers.isEmpty())
                .map(managers -> new Tables(SmSettings.highest(managers, scenario.topology()), new HashMap<>()))
                .toList();
    }

    /** Warns of unreachable peers, unless the scenario expects P_Key drops and so has them on purpose. */
    static void check(Scenario scenario, List<AppsResolver.Traffic> apps, List<Expectation> expectations) {
        boolean intended = expectations.stream()
                .map(expectation -> expectation.check(Map.of(PKEY_DROPS, 0L)))
                .anyMatch(verdict -> verdict.metric().equals(PKEY_DROPS) && !verdict.passed());
        boolean partitioned = scenario.managers().stream()
                .anyMatch(manager -> !manager.ports().partitions().isEmpty());
        if (intended || !partitioned) {
            return;
        }
        PartitionAdvice partitions = new PartitionAdvice(scenario);
        for (AppsResolver.Traffic app : apps) {
            if (app.connections() == null) {
                partitions.checkOwnApp(app);
            } else {
                partitions.checkBuiltIn(app, app.connections());
            }
        }
    }

    private void checkBuiltIn(AppsResolver.Traffic app, AppResolver.Connections connections) {
        ServerChoice choice = new ServerChoice(app.hosts(), connections.servers(), connections.fanout());
        for (int client = 0; client < app.hosts().size(); client++) {
            NodeSpec from = app.hosts().get(client);
            for (NodeSpec to : choice.serversOf(client)) {
                Optional<String> cause = mismatchInAllTables(connections, from, to);
                if (cause.isPresent()) {
                    app.source()
                            .warn(
                                    app.source().gives("to") ? "to" : "pattern",
                                    "%s can never reach %s: %s".formatted(from.name(), to.name(), cause.get()));
                    return;
                }
            }
        }
    }

    /**
     * Checks a user's app. Its peers are unknown, so a host gets a warning only if it can reach no other host that runs
     * an app.
     */
    private void checkOwnApp(AppsResolver.Traffic app) {
        List<NodeSpec> all = scenario.apps().stream()
                .flatMap(each -> each.programs().keySet().stream())
                .distinct()
                .map(scenario.topology()::node)
                .toList();
        app.hosts().stream()
                .filter(host -> all.size() > 1
                        && all.stream()
                                .noneMatch(other -> other.id() != host.id()
                                        && tables.stream().anyMatch(each -> each.matchAnywhere(host, other))))
                .findFirst()
                .ifPresent(host -> app.source()
                        .warn(
                                "hosts",
                                host.name()
                                        + " can never reach another host that runs an app: it shares no partition with one"
                                        + " in which either is a full member; see sm.partitions"));
    }

    private Optional<String> mismatchInAllTables(AppResolver.Connections app, NodeSpec from, NodeSpec to) {
        return from.id() == to.id()
                        || tables.stream()
                                .anyMatch(each -> mismatch(app, each, from, to).isEmpty())
                ? Optional.empty()
                : mismatch(app, tables.get(0), from, to);
    }

    private Optional<String> mismatch(AppResolver.Connections app, Tables pkeys, NodeSpec from, NodeSpec to) {
        boolean byHand = app.pkeyIndex().isPresent();
        boolean overIpoib = app.space() == AppResolver.PortSpace.TCP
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
        return byHand ? wrongIndex(app.pkeyIndex().getAsInt(), pkeys, from, to) : Optional.empty();
    }

    /**
     * Describes what is wrong with a P_Key index, if anything. Both ends of a queue pair that is connected by hand use
     * the same index.
     */
    private static Optional<String> wrongIndex(int index, Tables pkeys, NodeSpec from, NodeSpec to) {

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
}
