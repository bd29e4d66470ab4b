package io.rdmasim.formats.topology;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.Lid;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads the topology files of the ns-3 simulators of HPCC and SimAI. The first line has the counts, the second the ids
 * of the switches, and each further line is {@code A B RATE DELAY ERROR_RATE}.
 */
final class HpccReader {
    /** The numbers of nodes, switches and links. */
    private static final Pattern HPCC = Pattern.compile("\\d{1,18}(\\s+\\d{1,18}){2}");

    /** The numbers of nodes, GPUs in a server, NVSwitches, other switches and links, and the type of GPU. */
    private static final Pattern SIMAI = Pattern.compile("\\d{1,18}(\\s+\\d{1,18}){4}\\s+\\p{Alpha}\\S*");

    private static final Pattern LINK = Pattern.compile(
            "(\\d{1,9})\\s+(\\d{1,9})\\s+([\\d.]+\\s*\\p{Alpha}\\S*)\\s+([\\d.]+(?:[eE]-?\\d+)?\\s*\\p{L}*)(?:\\s+([\\d.]+(?:[eE]-?\\d+)?))?");

    private record Line(int number, String text) {}

    private final Reading reading;
    private final ArrayDeque<Line> rest;
    private final int firstLine;
    private final boolean isSimAi;
    private final long nodeCount;
    private final long gpusPerServer;
    private final long nvSwitchCount;
    private final long switchCount;
    private final long linkCount;
    private final BitSet switches = new BitSet();
    private final BitSet nvSwitches = new BitSet();

    HpccReader(List<String> lines, Reading reading) {
        this.reading = reading;
        rest = content(lines).collect(Collectors.toCollection(ArrayDeque::new));
        Line first = rest.remove();
        firstLine = first.number;
        long[] counts = Stream.of(first.text.split("\\s+", -1))
                .limit(5)
                .mapToLong(Long::parseLong)
                .toArray();
        isSimAi = counts.length == 5;
        nodeCount = counts[0];
        gpusPerServer = isSimAi ? counts[1] : 1;
        nvSwitchCount = isSimAi ? counts[2] : 0;
        switchCount = counts[counts.length - 2];
        linkCount = counts[counts.length - 1];
    }

    static boolean recognises(List<String> lines) {
        return content(lines)
                .limit(1)
                .anyMatch(line -> HPCC.matcher(line.text).matches()
                        || SIMAI.matcher(line.text).matches());
    }

    String format() {
        return isSimAi ? "SimAI" : "HPCC";
    }

    Topology read() {
        if (nodeCount > Lid.MAX_UNICAST) {
            throw reading.error(
                    firstLine,
                    "%s nodes are more than the %s that a subnet can have".formatted(nodeCount, Lid.MAX_UNICAST));
        }
        if (nvSwitchCount + switchCount > nodeCount || gpusPerServer == 0) {
            throw reading.error(
                    firstLine, gpusPerServer == 0 ? "a server has no GPU" : "there are more switches than nodes");
        }
        readSwitches();
        CableList list = new CableList(reading);
        IntStream.range(0, (int) nodeCount)
                .filter(id -> !nvSwitches.get(id))
                .forEach(id -> list.device(firstLine, fieldsOf(id)));
        for (long read = 0; read < linkCount; read++) {
            if (rest.isEmpty()) {
                throw reading.error(
                        firstLine, "announces %s links, but the file ends after %s".formatted(linkCount, read));
            }
            readLink(rest.remove(), list);
        }
        rest.stream()
                .filter(line -> LINK.matcher(line.text).matches())
                .findFirst()
                .ifPresent(line -> reading.warn(
                        line.number,
                        "the links from here on are ignored, as in %s, because line %s announces only %s"
                                .formatted(format(), firstLine, linkCount)));
        if (isSimAi) {
            reading.assume("took each GPU as one adapter, and each run of %s as one server"
                    .formatted(Reading.count(gpusPerServer, "GPU")));
        }
        if (nvSwitchCount > 0) {
            reading.assume("left out %s, because transfers inside a machine do not touch the fabric"
                    .formatted(Reading.count(nvSwitchCount, "NVSwitch")));
        }
        return list.build();
    }

    private static Stream<Line> content(List<String> lines) {
        return IntStream.range(0, lines.size())
                .mapToObj(index ->
                        new Line(index + 1, lines.get(index).split("#", 2)[0].strip()))
                .filter(line -> !line.text.isEmpty());
    }

    /** Reads the ids of the switches, which may take several lines. Those of the NVSwitches come first. */
    private void readSwitches() {
        long wanted = nvSwitchCount + switchCount;
        int found = 0;
        while (found < wanted) {
            Line line = rest.poll();
            if (line == null || !line.text.matches("[\\d\\s]+")) {
                throw reading.error(
                        line == null ? firstLine : line.number,
                        "expected the ids of %s, but found %s".formatted(Reading.count(wanted, "switch"), found));
            }
            for (String word : line.text.split("\\s+", -1)) {
                int id = id(word, line);
                if (found == wanted || switches.get(id)) {
                    throw reading.error(
                            line.number,
                            found == wanted
                                    ? "lists more than the %s of line %s"
                                            .formatted(Reading.count(wanted, "switch"), firstLine)
                                    : "lists the switch " + id + " twice");
                }
                switches.set(id);
                nvSwitches.set(id, found++ < nvSwitchCount);
            }
        }
    }

    private void readLink(Line line, CableList list) {
        Matcher link = LINK.matcher(line.text);
        if (!link.matches()) {
            throw reading.error(line.number, "expected a link, such as 0 320 100Gbps 1000ns 0");
        }
        int a = id(link.group(1), line);
        int b = id(link.group(2), line);
        if (nvSwitches.get(a) || nvSwitches.get(b)) {
            return;
        }
        if (link.group(5) != null && !link.group(5).matches("[0.]+([eE].*)?")) {
            reading.assume("ignored the links' error rates; a fault 'loss' gives a link one");
        }
        list.cable(
                line.number,
                fieldsOf(a),
                fieldsOf(b),
                Rates.rate(link.group(3), "", line.number, reading),
                Rates.latency(link.group(4), "", line.number, reading));
    }

    private int id(String word, Line line) {
        if (word.length() > 9 || Integer.parseInt(word) >= nodeCount) {
            throw reading.error(
                    line.number,
                    "there is no node %s; line %s announces %s, from 0 on".formatted(word, firstLine, nodeCount));
        }
        return Integer.parseInt(word);
    }

    private Map<Field, String> fieldsOf(int id) {
        Map<Field, String> fields = new EnumMap<>(
                switches.get(id) ? CableList.end("sw" + id, Role.SWITCH) : CableList.end("h" + id, Role.HOST));
        if (isSimAi && !switches.get(id)) {
            fields.put(Field.NODE_DESCRIPTION, "server" + (id / gpusPerServer) + " mlx5_" + (id % gpusPerServer));
        }
        return fields;
    }
}
