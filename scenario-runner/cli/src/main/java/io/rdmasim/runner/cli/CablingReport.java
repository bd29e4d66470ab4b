package io.rdmasim.runner.cli;

import io.rdmasim.analysis.CablingCheck;
import io.rdmasim.analysis.CablingCheck.WeakLink;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.topology.TopologyFile;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The report that {@code topo} prints about a topology's nodes and cables. */
final class CablingReport {
    /** The most lines of one kind. JSON has them all. */
    private static final int MAX_LINES = 10;

    private final TopologyFile file;
    private final Topology topology;
    private final Map<String, Long> rates;
    private final List<WeakLink> slow;
    private final List<WeakLink> narrow;
    private final List<NodeSpec> uncabled;
    private final List<CablingCheck.ShortMachine> shortMachines;
    private final List<List<NodeSpec>> parts;

    CablingReport(TopologyFile file) {
        this.file = file;
        topology = file.topology();
        rates = topology.cables().stream()
                .collect(Collectors.groupingBy(
                        cable -> cable.rate() == null ? "unspecified" : file.spell(cable.rate()),
                        TreeMap::new,
                        Collectors.counting()));
        CablingCheck check = new CablingCheck(topology);
        List<WeakLink> weak = check.weakLinks();
        slow = weak.stream().filter(link -> !link.isNarrow()).toList();
        narrow = weak.stream().filter(WeakLink::isNarrow).toList();
        uncabled = check.uncabled();
        shortMachines = check.shortMachines();
        parts = check.parts();
    }

    /** Returns the fields of the JSON, with those of a routing before the long lists of names. */
    Map<String, Object> fields(Map<String, Object> ofRouting) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("format", file.format());
        fields.put("switches", topology.switches().size());
        fields.put("hosts", topology.hosts().size());
        fields.put("machines", topology.machines().size());
        fields.put("links", topology.cables().size());
        fields.put("lids", topology.lidsNeeded());
        fields.put("rates", rates);
        fields.put("assumed", assumed());
        fields.put("slow_links", slow.stream().map(this::fieldsOf).toList());
        fields.put("narrow_links", narrow.stream().map(this::fieldsOf).toList());
        fields.put("links_below_capability", belowCapability());
        fields.put("uncabled", names(uncabled));
        fields.put("machines_short_of_cables", shortMachines);
        fields.put("parts", parts.size());
        fields.put("cut_off", parts.stream().skip(1).map(CablingReport::names).toList());
        fields.putAll(ofRouting);
        fields.put("switch_names", names(topology.switches()));
        fields.put("host_names", names(topology.hosts()));
        Map<String, Integer> numbers = new TreeMap<>();
        topology.portNames().keySet().forEach(port -> numbers.put(topology.describe(port), port.port()));
        fields.put("port_numbers", numbers);
        return fields;
    }

    String text() {
        StringBuilder text = new StringBuilder();
        add(text, "switches", List.of(counted(names(topology.switches()))));
        add(text, "hosts", List.of(counted(names(topology.hosts()))));
        if (topology.hasJoinedAdapters()) {
            add(
                    text,
                    "machines",
                    List.of(counted(topology.machines().stream()
                            .map(Topology.MachineSpec::name)
                            .toList())));
        }
        add(
                text,
                "links",
                List.of(topology.cables().size()
                        + rates.entrySet().stream()
                                .map(rate -> rate.getValue() + " " + rate.getKey())
                                .collect(Collectors.joining(", ", " (rates: ", ")"))));
        add(text, "lids", List.of(String.valueOf(topology.lidsNeeded())));
        add(text, "format", List.of(file.format()));
        add(text, "slow", slow.stream().map(this::sentence).toList());
        add(text, "narrow", narrow.stream().map(this::sentence).toList());
        if (!file.belowCapability().isEmpty()) {
            add(text, "degraded", List.of(counted(belowCapability()) + " could be wider or faster, says iblinkinfo"));
        }
        add(text, "uncabled", uncabled.isEmpty() ? List.of() : List.of(counted(names(uncabled))));
        add(
                text,
                "short",
                shortMachines.stream()
                        .map(machine -> "%s has %s of the %s cables that most machines like it have"
                                .formatted(machine.name(), machine.cables(), machine.usual()))
                        .toList());
        if (parts.size() > 1) {
            add(
                    text,
                    "parts",
                    Stream.concat(
                                    Stream.of(parts.size() + " that cannot reach each other:"),
                                    parts.stream().map(CablingReport::sentence))
                            .toList());
        }
        add(text, "assumed", assumed());
        return text.toString();
    }

    /** Adds lines under one label, or nothing if there are none. */
    private static void add(StringBuilder text, String label, List<String> lines) {
        lines.stream().limit(MAX_LINES).forEach(line -> text.append("%-10s%s%n".formatted(label, line)));
        if (lines.size() > MAX_LINES) {
            text.append("%-10sand %s more, which --json lists%n".formatted(label, lines.size() - MAX_LINES));
        }
    }

    private List<String> assumed() {
        return file.assumptions().stream().map(TopologyFile.Assumption::text).toList();
    }

    private List<String> belowCapability() {
        return file.belowCapability().stream()
                .map(cable -> topology.describe(cable.a()))
                .toList();
    }

    private Map<String, String> fieldsOf(WeakLink link) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("link", topology.describe(link.cable().a()));
        fields.put("peer", topology.describe(link.cable().b()));
        fields.put("rate", file.spell(link.rate()));
        fields.put("usual", file.spell(link.usual()));
        return fields;
    }

    private String sentence(WeakLink link) {
        return "%s to %s is %s, where %s is usual"
                .formatted(fieldsOf(link).values().toArray());
    }

    private static String sentence(List<NodeSpec> part) {
        return "  switches %s, hosts %s"
                .formatted(
                        counted(names(part.stream().filter(NodeSpec::isSwitch).toList())),
                        counted(names(
                                part.stream().filter(node -> !node.isSwitch()).toList())));
    }

    private static List<String> names(List<NodeSpec> nodes) {
        return nodes.stream().map(NodeSpec::name).toList();
    }

    private static String counted(List<String> names) {
        return names.size() + (names.isEmpty() ? "" : " (" + Spelling.sample(names) + ")");
    }
}
