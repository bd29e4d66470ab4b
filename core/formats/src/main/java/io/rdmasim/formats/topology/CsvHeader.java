package io.rdmasim.formats.topology;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.Csv;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which column of a cable list holds what. Case, spaces and punctuation in the headings do not matter. */
final class CsvHeader {
    private static final List<String> SIDES = List.of(
            "start|source|src|from|local|near|left|(?:side|end)?[a1](?:side|end)?",
            "end|destination|dest|dst|to|remote|peer|far|right|target|neighbou?r|(?:side|end)?[bz2](?:side|end)?");

    private static final String NOUN = "(?:device|node|host|server|switch|leaf|spine|system)";

    /** The columns of one end. The first that fits a heading holds. */
    private static final List<Heading> OF_END = Stream.concat(
                    Stream.concat(Field.OF_NODE.stream(), Field.OF_PORT.stream())
                            .map(field -> new Heading(field, field.column().toLowerCase(Locale.ROOT))),
                    Stream.of(
                            new Heading(Field.DEVICE, NOUN + "?(?:name)?"),
                            new Heading(
                                    Field.PORT,
                                    NOUN + "?(?:port|interface|iface|intf|if|termination)(?:name|number|num|no|id)?"),
                            new Heading(Field.TYPE, NOUN + "?(?:type|role|kind|function)")))
            .toList();

    private static final Heading ADAPTER = new Heading(Field.PORT, NOUN + "?(?:hca|nic|adapter)(?:name)?");
    private static final Pattern PLAIN_DEVICE = Pattern.compile(NOUN + "(?:name)?");
    private static final Pattern NOT_IN_HEADING = Pattern.compile("#fields:|[^\\p{L}\\d]");
    private static final Pattern RATE = Pattern.compile(
            "(?:link|port|cable|data)?(?:speed|rate|bandwidth|bw)(?:in)?(?:([mg])(?:bps|bits|bit|bs|b)?)?");
    private static final Pattern LATENCY =
            Pattern.compile("(?:link|cable)?(?:latency|delay)(?:in)?([nu\u00b5\u03bcm]?s)?");
    private static final Pattern STATE = Pattern.compile("state|status|linkstate|linkstatus|linktype");

    /** What people write in a cell where there is no device or no port. */
    private static final Pattern PLACEHOLDER = Pattern.compile("(?i)\\p{Pd}+|\\?+|n/a|none|empty|unused|spare|tbd");

    /** A column whose heading may give the unit of its numbers. */
    record Quantity(int column, String unit) {}

    /** The words for a field, which may stand before, after or around the word for a side. */
    private record Heading(Field field, Pattern plain, List<Pattern> bySide) {
        Heading(Field field, String words) {
            this(
                    field,
                    Pattern.compile(words),
                    SIDES.stream()
                            .map(side -> Pattern.compile(
                                    "(?:%1$s)%2$s|%2$s(?:%1$s)|%3$s(?:%1$s)%2$s".formatted(side, words, NOUN)))
                            .toList());
        }
    }

    private final List<Map<Field, Integer>> ends = List.of(new EnumMap<>(Field.class), new EnumMap<>(Field.class));
    private final int[] adapters = {-1, -1};
    private final List<Integer> states = new ArrayList<>();
    private Quantity rate = new Quantity(-1, "");
    private Quantity latency = new Quantity(-1, "");

    /** Returns the header that a row is, or empty if it lacks a column for the device at either end. */
    static Optional<CsvHeader> of(List<String> row) {
        CsvHeader header = new CsvHeader();
        // Headings that name their side go first, and the others take the places that are left.
        Map<Integer, String> plain = new LinkedHashMap<>();
        for (int column = 0; column < row.size(); column++) {
            String heading = NOT_IN_HEADING
                    .matcher(row.get(column).toLowerCase(Locale.ROOT))
                    .replaceAll("");
            // The word for a side alone heads a column of devices, but a letter or a digit alone is more likely data.
            if (heading.length() > 1 && !header.addSided(heading, column)) {
                plain.put(column, heading);
            }
        }
        plain.forEach((column, heading) -> header.addPlainDevice(heading, column));
        if (!header.ends.stream().allMatch(end -> end.containsKey(Field.DEVICE))) {
            return Optional.empty();
        }
        plain.forEach((column, heading) -> header.addPlain(heading, column, header.sideOf(column, plain)));
        return Optional.of(header);
    }

    /** Returns the cells of one end that are neither blank nor a placeholder. {@code side} is 0 or 1. */
    Map<Field, String> end(int side, List<String> row) {
        Map<Field, String> fields = new EnumMap<>(Field.class);
        ends.get(side).forEach((field, column) -> {
            String value = Csv.unguarded(cell(row, column).strip());
            if (!value.isBlank()) {
                fields.put(field, value);
            }
        });
        // A row that topo wrote means every name literally. It has the node's GUID, and a named port's number.
        dropPlaceholder(fields, Field.DEVICE, Field.NODE_GUID);
        dropPlaceholder(fields, Field.PORT, Field.PORT_INDEX);
        String adapter = cell(row, adapters[side]).strip();
        if (!adapter.isEmpty()
                && !PLACEHOLDER.matcher(adapter).matches()
                && fields.putIfAbsent(Field.PORT, adapter) != null) {
            fields.computeIfPresent(Field.DEVICE, (unused, host) -> host + " " + adapter);
        }
        return fields;
    }

    /** Returns the cells of a row that name its devices, ports and adapters. */
    Stream<String> names(List<String> row) {
        return IntStream.range(0, ends.size())
                .flatMap(side -> IntStream.of(
                        ends.get(side).getOrDefault(Field.DEVICE, -1),
                        ends.get(side).getOrDefault(Field.PORT, -1),
                        adapters[side]))
                .mapToObj(column -> cell(row, column).strip());
    }

    Quantity rate() {
        return rate;
    }

    Quantity latency() {
        return latency;
    }

    /** Returns what a row says of its cable's state and purpose. */
    Stream<String> states(List<String> row) {
        return states.stream().map(column -> cell(row, column).strip());
    }

    /** Returns a cell, which is empty if the row is too short or the column is -1. */
    static String cell(List<String> row, int column) {
        return column >= 0 && column < row.size() ? row.get(column) : "";
    }

    private static void dropPlaceholder(Map<Field, String> fields, Field field, Field unlessWith) {
        if (!fields.containsKey(unlessWith)
                && PLACEHOLDER.matcher(fields.getOrDefault(field, "")).matches()) {
            fields.remove(field);
        }
    }

    private boolean addSided(String heading, int column) {
        for (int side = 0; side < ends.size(); side++) {
            if (ADAPTER.bySide.get(side).matcher(heading).matches()) {
                adapters[side] = column;
                return true;
            }
            for (Heading known : OF_END) {
                if (known.bySide.get(side).matcher(heading).matches()) {
                    // NetBox has side_a_device, and then side_a_name for the interface.
                    boolean isPort = known.field == Field.DEVICE
                            && heading.matches("side[ab]name")
                            && ends.get(side).containsKey(Field.DEVICE);
                    ends.get(side).putIfAbsent(isPort ? Field.PORT : known.field, column);
                    return true;
                }
            }
        }
        return false;
    }

    private void addPlainDevice(String heading, int column) {
        if (PLAIN_DEVICE.matcher(heading).matches()) {
            ends.stream()
                    .filter(end -> !end.containsKey(Field.DEVICE))
                    .findFirst()
                    .ifPresent(end -> end.put(Field.DEVICE, column));
        }
    }

    private void addPlain(String heading, int column, int side) {
        Matcher asRate = RATE.matcher(heading);
        Matcher asLatency = LATENCY.matcher(heading);

        if (asRate.matches()) {
            rate = rate.column < 0 ? new Quantity(column, Objects.toString(asRate.group(1), "")) : rate;
        } else if (asLatency.matches()) {
            latency = latency.column < 0 ? new Quantity(column, Objects.toString(asLatency.group(1), "")) : latency;
        } else if (STATE.matcher(heading).matches()) {
            states.add(column);
        } else if (ADAPTER.plain.matcher(heading).matches()) {
            adapters[side] = column;
        } else if (!heading.equals("type")) {
            // A bare "Type" is the cable's.
            OF_END.stream()
                    .filter(known -> known.field == Field.PORT || known.field == Field.TYPE)
                    .filter(known -> known.plain.matcher(heading).matches())
                    .forEach(known -> ends.get(side).putIfAbsent(known.field, column));
        }
    }

    /**
     * Returns the side of a column whose heading names none. "Host Port" goes with "Host", and a bare "Port" with the device
     * before it, or with the one after it in a table that begins with a port.
     */
    private int sideOf(int column, Map<Integer, String> plain) {
        int[] devices = ends.stream()
                .mapToInt(end -> requireNonNull(end.get(Field.DEVICE)))
                .toArray();
        int[] named = IntStream.range(0, devices.length)
                .filter(side -> plain.containsKey(devices[side])
                        && plain.getOrDefault(column, "")
                                .startsWith(
                                        plain.getOrDefault(devices[side], "").replace("name", "")))
                .toArray();
        if (named.length == 1) {
            return named[0];
        }
        int first = devices[0] < devices[1] ? 0 : 1;
        boolean portsLead = plain.getOrDefault(devices[first] - 1, "").equals("port");
        return column > devices[portsLead ? first : 1 - first] ? 1 - first : first;
    }
}
