package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.scenario.Selectors;
import io.rdmasim.formats.topology.TablesReader;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.subnet.SubnetPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a routing to check. */
final class RoutingOptions {
    @Option(names = "--routing", paramLabel = "ENGINE", description = "Check the routes of minhop, updn or ftree.")
    private @Nullable String engine;

    @Option(names = "--roots", paramLabel = "SWITCHES", description = "The top switches, for updn or ftree.")
    private @Nullable String roots;

    @Option(names = "--tables", paramLabel = "FILE", description = "Check the tables that ibroute or dump_fts printed.")
    private @Nullable Path tables;

    boolean isGiven() {
        return engine != null || roots != null || tables != null;
    }

    RouteReport check(Topology topology) {
        Routing.Engine chosen = engine != null
                ? Arguments.setting("--routing", engine).choice(List.of(Routing.Engine.values()))
                : tables != null ? Routing.Engine.FILE : Routing.Engine.MINHOP;
        if ((chosen == Routing.Engine.FILE) != (tables != null)) {
            throw new BadInputException(
                    "--tables", tables == null ? "is needed for --routing file" : "cannot go with --routing " + chosen);
        }
        if (roots != null && chosen != Routing.Engine.UPDN && chosen != Routing.Engine.FTREE) {
            throw new BadInputException("--roots", "needs --routing updn or ftree");
        }
        List<NodeSpec> top = roots == null
                ? List.of()
                : new Selectors(topology, Map.of()).switches(Arguments.setting("--roots", roots));
        Routing routing = new Routing(
                chosen,
                top.stream().map(NodeSpec::guid).toList(),
                tables == null ? null : TablesReader.read(TextFiles.read(tables), tables.toString(), topology));
        return new RouteReport(topology, chosen, SubnetPlan.of(topology, routing));
    }
}
