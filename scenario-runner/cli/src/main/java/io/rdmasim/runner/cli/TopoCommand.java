package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.topology.CableListWriter;
import io.rdmasim.formats.topology.TopologyFile;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.formats.topology.TopologyWriter;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "topo", description = "Describe a topology, convert it, or check a routing of it.", sortOptions = false)
final class TopoCommand implements Callable<Integer> {

    @Parameters(
            paramLabel = "TOPOLOGY",
            description =
                    "A file (from ibnetdiscover or iblinkinfo, Graphviz, CSV, Slurm's topology.conf, HPCC's or SimAI's), or star:N,"
                            + " fat-tree:K, leaf-spine:leaves=L,spines=S,hosts=H, rails:machines=M,rails=R, ring:N, torus:XxYxZ or"
                            + " dragonfly:groups=G,switches=S,hosts=H.")
    private String source;

    @Option(names = "--json", description = "Print JSON, with every node's name.")
    private boolean json;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "Write it as ibnetdiscover, as dot for Graphviz, or as csv.")
    private @Nullable String format;

    @Option(
            names = "--switches",
            paramLabel = "NAMES",
            description = "The nodes that are switches, where a file does not say, as in 'leaf*,spine[1-4]'.")
    private List<String> switches = new ArrayList<>();

    @Option(
            names = "--adapters",
            paramLabel = "HOW",
            description = "separate (the default), or joined into machines, as fabric.adapters.")
    private String adapters = "separate";

    @Mixin
    private RoutingOptions routing;

    @Override
    public Integer call() throws IOException {
        if (format != null && (json || routing.isGiven())) {
            throw new BadInputException(
                    "--format", "prints only the topology, so it does not go with --json or a routing");
        }
        TopologyFile file = read();
        if (format != null) {
            write(
                    file,
                    Arguments.setting("--format", format).choice(List.of("ibnetdiscover", "dot", "graphviz", "csv")));
            return ExitStatus.OK;
        }
        RouteReport routes = routing.isGiven() ? routing.check(file.topology()) : null;
        CablingReport cabling = new CablingReport(file);
        if (json) {
            System.out.println(Json.pretty(cabling.fields(routes == null ? Map.of() : routes.fields())));
        } else {
            System.out.print(cabling.text() + (routes == null ? "" : routes.text()));
        }
        return ExitStatus.OK;
    }

    private TopologyFile read() {
        Arguments.refuseIf(
                !switches.isEmpty() && TopologySpec.isFormula(source), "--switches", "is for a file, not a formula");
        Setting arrangement = Arguments.setting("--adapters", adapters);
        boolean joined = arrangement.choice(List.of("separate", "joined")).equals("joined");
        TopologyFile file = Arguments.topology(source, new TopologyFile.Options(switches, joined));
        return joined ? arrangement.parse(unused -> file.joined()) : file;
    }

    private void write(TopologyFile file, String chosen) throws IOException {
        file.assumptions().forEach(assumption -> Rdmasim.warn(source + ": " + assumption.text()));
        PrintWriter out = Arguments.standardOutput();
        switch (chosen) {
            case "csv" -> CableListWriter.csv(file, out);
            case "ibnetdiscover" -> out.print(TopologyWriter.ibnetdiscover(file.topology(), Fabric.USUAL_RATE));
            default -> out.print(CableListWriter.dot(file));
        }
        out.flush();
    }
}
