package io.rdmasim.formats.topology;

import io.rdmasim.sim.scenario.Units;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads {@code ibnetdiscover -p}: a line for each port, which names an adapter only by that port's GUID. */
final class PortListReader {
    private static final String END = "(CA|SW|RT)\\s+(\\d{1,5})\\s+(\\d{1,3})\\s+0x(\\p{XDigit}{1,16})";
    private static final Pattern START = Pattern.compile("(CA|SW|RT)\\s+\\d+\\s+\\d+\\s+0x");
    private static final Pattern LINE = Pattern.compile(
            END + "\\s+(\\S+)\\s+(.*?)\\s*(?:-\\s+" + END + "\\s+\\(\\s*'(.*)' - '(.*)'\\s*\\)|'(.*)')");

    private PortListReader() {}

    static boolean recognises(String line) {
        return START.matcher(line).lookingAt();
    }

    static void read(List<String> text, Dump dump) {
        PortLine.addAll(
                IntStream.range(0, text.size())
                        .filter(index -> recognises(text.get(index)))
                        .mapToObj(index -> parse(index + 1, text.get(index), dump))
                        .toList(),
                dump);
    }

    private static PortLine parse(int number, String text, Dump dump) {
        Matcher match = LINE.matcher(text);
        if (!match.matches()) {
            throw dump.error(
                    number,
                    "expected a line of ibnetdiscover -p, such as CA 5 1 0x2c903 4x EDR - SW 8 3 0x2c900 ( 'a' - 'b' )");
        }
        boolean cabled = match.group(7) != null;
        return new PortLine(
                number,
                end(match, 1, match.group(cabled ? 11 : 13)),
                cabled ? end(match, 7, match.group(12)) : null,
                Units.widthAndSpeed(match.group(5) + match.group(6)));
    }

    private static PortLine.End end(Matcher match, int firstGroup, String description) {
        return new PortLine.End(
                match.group(firstGroup).equals("SW"),
                Integer.parseInt(match.group(firstGroup + 1)),
                Integer.parseInt(match.group(firstGroup + 2)),
                Long.parseUnsignedLong(match.group(firstGroup + 3), 16),
                description);
    }
}
