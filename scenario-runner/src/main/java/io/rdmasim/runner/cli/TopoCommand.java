package io.rdmasim.runner.cli;

import io.rdmasim.formats.Json;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.topology.IbnetdiscoverReader;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "topo", description = "Describe a topology.")
final class TopoCommand implements Callable<Integer> {
    private static final int NAMES_SHOWN = 6;

    @Parameters(
            paramLabel = "TOPOLOGY",
            description = "star:N, fat-tree:K, leaf-spine:leaves=L,spines=S,hosts=H, or a file from ibnetdiscover.")
    private String source;

    @Option(names = "--json", description = "Print JSON, with every node's name.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        Topology topology = TopologySpec.isFormula(source)
                ? Arguments.setting(source, source).parse(TopologySpec::generate)
                : IbnetdiscoverReader.read(TextFiles.read(Path.of(source)), source);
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
