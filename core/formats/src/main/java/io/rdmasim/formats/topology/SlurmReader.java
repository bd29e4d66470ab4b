package io.rdmasim.formats.topology;

import io.rdmasim.formats.HostList;
import io.rdmasim.formats.Spelling;
import io.rdmasim.sim.fabric.Topology;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Slurm's {@code topology.conf} for a tree or for blocks, and what {@code scontrol show topology} prints. */
final class SlurmReader {
    private static final Pattern START = Pattern.compile("(?i)(SwitchName|BlockName)\\s*=");
    private static final Pattern SETTING = Pattern.compile("\\s*(\\w+)\\s*=\\s*(?:\"([^\"]*)\"|(\\S*))");
    private static final List<String> KEYS =
            List.of("switchname", "switches", "nodes", "linkspeed", "level", "blockname", "blockindex", "blocksize");

    /** The switch that joins the blocks, which Slurm does not describe. */
    private static final String ROOT = "root";

    /** The settings of one switch or block, by keys in lower case. */
    private record Entry(int line, String name, Map<String, String> settings) {
        boolean isBlock() {
            return settings.containsKey("blockname");
        }
    }

    private final Reading reading;
    private final CableList list;
    private final Map<String, Entry> entries = new LinkedHashMap<>();

    private SlurmReader(Reading reading) {
        this.reading = reading;
        list = new CableList(reading);
    }

    static boolean recognises(List<String> lines) {
        return lines.stream().anyMatch(line -> START.matcher(line).lookingAt());
    }

    static Topology read(List<String> lines, Reading reading) {
        SlurmReader reader = new SlurmReader(reading);
        StringBuilder whole = new StringBuilder();
        int first = 1;
        for (int number = 1; number <= lines.size(); number++) {
            String line = lines.get(number - 1).split("#", 2)[0].strip();
            boolean continues = line.endsWith("\\");
            whole.append(line, 0, line.length() - (continues ? 1 : 0));
            if (!continues || number == lines.size()) {
                reader.scan(first, whole.toString().strip());
                whole.setLength(0);
                first = number + 1;
            }
        }
        return reader.build();
    }

    private void scan(int line, String text) {
        if (text.matches("(?i)include\\s.*")) {
            throw reading.error(line, "a file cannot include another; join them into one");
        }
        if (!START.matcher(text).lookingAt()) {
            // A terminal's prompt and the sizes of blocks do no harm, but a line with children is a misspelt switch.
            if (text.matches("(?i)(?!AggregatedBlock).*\\b(Nodes|Switches)\\s*=.*")) {
                throw reading.error(line, "expected a line that begins with SwitchName= or BlockName=");
            }
            return;
        }
        Map<String, String> settings = new HashMap<>();
        Matcher setting = SETTING.matcher(text);
        for (int at = 0; at < text.length(); at = setting.end()) {
            if (!setting.region(at, text.length()).lookingAt()) {
                throw reading.error(
                        line,
                        "expected KEY=VALUE, not '%s'; a list has no spaces"
                                .formatted(text.substring(at).strip().split("\\s", 2)[0]));
            }
            String key = setting.group(1).toLowerCase(Locale.ROOT);
            if (!KEYS.contains(key)) {
                throw reading.error(line, "unknown key '" + setting.group(1) + "'" + Spelling.hint(key, KEYS));
            }
            if (settings.put(key, Objects.requireNonNullElse(setting.group(2), setting.group(3))) != null) {
                throw reading.error(line, setting.group(1) + " is given twice");
            }
        }
        String name = settings.getOrDefault("switchname", settings.getOrDefault("blockname", ""));
        if (name.contains("=")) {
            throw reading.error(
                    line, "a name holds another setting; each value needs its own quotes, and cannot be empty");
        }
        Entry known = entries.put(name, new Entry(line, name, settings));
        if (known != null) {
            throw reading.error(line, "'%s' is already defined on line %s".formatted(name, known.line));
        }
    }

    /** Cables the hosts first, so that a switch's lower ports face down. */
    private Topology build() {
        entries.values().forEach(this::cableHosts);
        entries.values().forEach(this::cableSwitches);
        List<Entry> blocks = entries.values().stream().filter(Entry::isBlock).toList();
        if (!blocks.isEmpty()) {
            reading.assume("took each block as one switch"
                    + (blocks.size() > 1 ? ", with one cable to a switch named " + ROOT : ""));
        }
        if (blocks.size() > 1) {
            blocks.forEach(block -> cable(block.line, ROOT, block.name, Role.SWITCH));
        }
        if (entries.values().stream().anyMatch(entry -> entry.settings.containsKey("switches"))) {
            reading.assume(
                    "took one cable from a switch to each of its children, as the file does not say how many there are");
        }
        if (entries.values().stream()
                .anyMatch(
                        entry -> !entry.settings.getOrDefault("linkspeed", "1").equals("1"))) {
            reading.assume("ignored LinkSpeed, which has no unit in Slurm");
        }
        return list.build();
    }

    private void cableHosts(Entry entry) {
        list.device(entry.line, CableList.end(entry.name, Role.SWITCH));
        // scontrol lists for a higher switch all the nodes that are anywhere below it.
        if (!entry.settings.getOrDefault("level", "0").equals("0")) {
            return;
        }
        for (String host : children(entry, "nodes")) {
            Entry namesake = entries.get(host);
            if (namesake != null) {
                throw reading.error(
                        entry.line,
                        "'%s' is listed in Nodes, but is the switch of line %s".formatted(host, namesake.line));
            }
            cable(entry.line, entry.name, host, Role.HOST);
        }
    }

    private void cableSwitches(Entry entry) {
        for (String child : children(entry, "switches")) {
            if (child.equals(entry.name)) {
                throw reading.error(entry.line, "'" + child + "' is its own child");
            }
            if (!entries.containsKey(child)) {
                throw reading.error(
                        entry.line,
                        "the switch '" + child + "' has no line of its own" + Spelling.hint(child, entries.keySet()));
            }
            cable(entry.line, entry.name, child, Role.SWITCH);
        }
    }

    private void cable(int line, String parent, String child, Role role) {
        list.cable(line, CableList.end(parent, Role.SWITCH), CableList.end(child, role), null, 0);
    }

    private Set<String> children(Entry entry, String key) {
        Set<String> names = new LinkedHashSet<>();
        for (String term : HostList.terms(entry.settings.getOrDefault(key, ""))) {
            if (!term.isEmpty() && !term.equals("(null)")) {
                names.addAll(reading.at(entry.line, () -> HostList.expand(term)));
            }
            if (names.size() > ModularSwitch.MAX_PORTS) {
                throw reading.error(
                        entry.line,
                        "%s has more children than the %s ports that a switch can have; divide them among switches under a common parent"
                                .formatted(entry.name, ModularSwitch.MAX_PORTS));
            }
        }
        if (names.stream().anyMatch(name -> name.contains("[") || name.contains("]"))) {
            throw reading.error(entry.line, "the brackets of a list do not match");
        }
        return names;
    }
}
