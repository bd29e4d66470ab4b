package io.rdmasim.formats.topology;

import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.LinkRate;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads {@code ibnetdiscover -p}: a line for each port, which names an adapter only by that port's GUID. */
final class PortListReader {
    private static final String END = "(CA|SW|RT)\\s+(\\d{1,5})\\s+(\\d{1,3})\\s+0x(\\p{XDigit}{1,16})";
    private static final Pattern START = Pattern.compile("(CA|SW|RT)\\s+\\d+\\s+\\d+\\s+0x");
    private static final Pattern LINE = Pattern.compile(
            END + "\\s+(\\S+)\\s+(.*?)\\s*(?:-\\s+" + END + "\\s+\\(\\s*'(.*)' - '(.*)'\\s*\\)|'(.*)')");

    private record End(boolean isSwitch, int lid, int port, long guid, String description) {
        static End of(Matcher match, int firstGroup, String description) {
            return new End(
                    match.group(firstGroup).equals("SW"),
                    Integer.parseInt(match.group(firstGroup + 1)),
                    Integer.parseInt(match.group(firstGroup + 2)),
                    Long.parseUnsignedLong(match.group(firstGroup + 3), 16),
                    description);
        }

        /**
         * Derives the node's GUID. The ports of one adapter share a description, and their GUIDs count up from the
         * adapter's.
         */
        long nodeGuid() {
            return isSwitch ? guid : guid - port;
        }

        String id() {
            return "%s (0x%016x)".formatted(description, nodeGuid());
        }
    }

    private record Line(
            int number,
            End own,
            @Nullable End peer,
            @Nullable LinkRate rate) {}

    private PortListReader() {}

    static void read(List<String> text, Dump dump) {
        List<Line> lines = IntStream.range(0, text.size())
                .filter(index -> START.matcher(text.get(index)).lookingAt())
                .mapToObj(index -> parse(index + 1, text.get(index), dump))
                .toList();
        Map<String, List<Line>> byNode = lines.stream()
                .collect(Collectors.groupingBy(line -> line.own.id(), LinkedHashMap::new, Collectors.toList()));
        Set<Long> guids = lines.stream()
                .filter(line -> line.own.isSwitch)
                .map(line -> line.own.guid)
                .collect(Collectors.toCollection(HashSet::new));
        byNode.forEach((id, own) -> {
            End first = own.get(0).own;
            long guid = first.nodeGuid();
            while (!first.isSwitch && !guids.add(guid)) {
                guid += 1L << 56;
            }
            int ports = own.stream().mapToInt(line -> line.own.port).max().orElseThrow();
            dump.add(new Dump.NodeLine(
                    own.get(0).number,
                    id,
                    first.isSwitch,
                    ports,
                    first.description.isBlank() ? "node" : first.description,
                    guid));
            if (first.isSwitch) {
                dump.setSwitchLid(id, first.lid);
            }
        });
        for (Line line : lines) {
            if (line.peer != null) {
                dump.add(new Dump.CableLine(
                        line.number,
                        line.own.id(),
                        line.own.port,
                        line.own.guid,
                        line.own.lid,
                        line.peer.id(),
                        line.peer.port,
                        line.rate));
            }
        }
    }

    private static Line parse(int number, String text, Dump dump) {
        Matcher match = LINE.matcher(text);
        if (!match.matches()) {
            throw dump.error(
                    number,
                    "expected a line of ibnetdiscover -p, such as CA 5 1 0x2c903 4x EDR - SW 8 3 0x2c900 ( 'a' - 'b' )");
        }
        boolean cabled = match.group(7) != null;
        return new Line(
                number,
                End.of(match, 1, match.group(cabled ? 11 : 13)),
                cabled ? End.of(match, 7, match.group(12)) : null,
                Units.widthAndSpeed(match.group(5) + match.group(6)));
    }
}
