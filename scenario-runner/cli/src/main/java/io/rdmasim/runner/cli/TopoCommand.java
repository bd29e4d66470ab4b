package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.topology.TopologyWriter;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "topo", description = "Describe a topology, convert it, or check a routing of it.", sortOptions = false)
final class TopoCommand implements Callable<Integer> {
    private static final int NAMES_SHOWN = 6;

    @Parameters(
            paramLabel = "TOPOLOGY",
            description =
                    "A file from ibnetdiscover, or star:N, fat-tree:K, leaf-spine:leaves=L,spines=S,hosts=H, ring:N, torus:XxYxZ or"
                            + " dragonfly:groups=G,switches=S,hosts=H.")
    private String source;

    @Option(names = "--json", description = "Print JSON, with every node's name.")
    private boolean json;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "Write it as ibnetdiscover, or as dot for Graphviz.")
    private @Nullable String format;

    @Mixin
    private RoutingOptions routing;

    @Override
    public Integer call() throws IOException {
        if (format != null && (json || routing.isGiven())) {
            throw new BadInputException("--format", "prints only the topology, so it goes with no other option");
        }
        Topology topology = Arguments.topology(source);
        if (format != null) {
            boolean dot = !Arguments.setting("--format", format)
                    .choice(List.of("ibnetdiscover", "dot", "graphviz"))
                    .equals("ibnetdiscover");
            System.out.print(
                    dot ? TopologyWriter.dot(topology) : TopologyWriter.ibnetdiscover(topology, Fabric.USUAL_RATE));
            return ExitStatus.OK;
        }
        RouteReport routes = routing.isGiven() ? routing.check(topology) : null;
        Map<String, Long> rates = topology.cables().stream()
                .collect(Collectors.groupingBy(
                        cable -> Objects.toString(cable.rate(), "unspecified"), TreeMap::new, Collectors.counting()));
        if (json) {
            Map<String, Object> description = new LinkedHashMap<>();
            description.put("switches", topology.switches().size());
            description.put("hosts", topology.hosts().size());
            description.put("links", topology.cables().size());
            description.put("lids", topology.lidsNeeded());
            description.put("rates", rates);
            description.putAll(routes == null ? Map.of() : routes.fields());
            description.put("switch_names", names(topology.switches()));
            description.put("host_names", names(topology.hosts()));
            System.out.println(Json.pretty(description));
        } else {
            System.out.println("switches  " + sample(topology.switches()));
            System.out.println("hosts     " + sample(topology.hosts()));
            System.out.println("links     " + topology.cables().size()
                    + rates.entrySet().stream()
                            .map(rate -> rate.getValue() + " " + rate.getKey())
                            .collect(Collectors.joining(", ", " (rates: ", ")")));
            System.out.println("lids      " + topology.lidsNeeded());
            System.out.print(routes == null ? "" : routes.text());
        }
        return ExitStatus.OK;
    }

    private static List<String> names(List<NodeSpec> nodes) {
        return nodes.stream().map(NodeSpec::name).toList();
    }

    private static String sample(List<NodeSpec> nodes) {
        List<String> names = names(nodes);
        if (names.size() <= NAMES_SHOWN) {
            return names.size() + (names.isEmpty() ? "" : " (" + String.join(", ", names) + ")");
        }
        return "%s (%s, ..., %s)"
                .formatted(
                        names.size(),
                        String.join(", ", names.subList(0, NAMES_SHOWN - 1)),
                        names.get(names.size() - 1));
    }
}
