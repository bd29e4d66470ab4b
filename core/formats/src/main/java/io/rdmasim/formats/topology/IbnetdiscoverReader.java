package io.rdmasim.formats.topology;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.LinkRate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@code ibnetdiscover} prints, plain, grouped or with {@code -p}, and ibsim's short form of it. Lines that
 * are neither a node nor a port, such as a terminal's, are passed over.
 */
public final class IbnetdiscoverReader {
    /** A node's line. The pattern is not anchored, because a prompt may stand before it in a terminal capture. */
    private static final Pattern NODE =
            Pattern.compile("(?:^|\\s)(Switch|Ca|Hca|Rt)\\s*(\\d{1,9})\\s*\"([^\"]+)\"(?:\\s*#\\s*\"(.*)\")?(.*)");

    private static final String PORT_AND_GUID = "\\[(\\d{1,9})](?:\\[ext \\d+])?\\s*(?:\\((\\p{XDigit}{1,16})\\))?";
    private static final Pattern PORT =
            Pattern.compile(PORT_AND_GUID + "\\s*\"([^\"]+)\"\\s*" + PORT_AND_GUID + "(.*)");
    private static final Pattern RATE = Pattern.compile("\\b(\\d+x\\w+)[^\"]*$");
    private static final Pattern OWN_LID = Pattern.compile("^[^\"]*\\blid (\\d{1,5}) lmc");
    private static final Pattern GUID_IN_ID = Pattern.compile("[SHR]-(\\p{XDigit}{16})");
    private static final Pattern GUID_LINE = Pattern.compile("(?:switch|ca|hca|rt)guid=0x(\\p{XDigit}{1,16}).*");

    /** ibsim's way to give a rate, in the codes of PortInfo. */
    private static final Pattern RATE_CODE = Pattern.compile("\\b([wse])=(\\d{1,2})\\b");

    private final Dump dump;
    private @Nullable String current;
    private long announcedGuid;

    private IbnetdiscoverReader(String fileName, Consumer<String> warnings) {
        dump = new Dump(fileName, warnings);
    }

    /** Reads a dump, and discards the warnings. */
    public static Topology read(String text, String fileName) {
        return read(text, fileName, warning -> {});
    }

    public static Topology read(String text, String fileName, Consumer<String> warnings) {
        List<String> lines = TerminalText.lines(text);
        IbnetdiscoverReader reader = new IbnetdiscoverReader(fileName, warnings);
        for (int index = 0; index < lines.size(); index++) {
            reader.scan(index + 1, lines.get(index));
        }
        if (reader.dump.size() == 0 && text.contains("Unicast lids [")) {
            throw new BadInputException(
                    fileName,
                    "holds forwarding tables, not a topology; give it as --tables or sm.tables, beside the output of ibnetdiscover");
        }
        if (reader.dump.size() == 0) {
            PortListReader.read(lines, reader.dump);
        }
        if (reader.dump.size() == 0) {
            throw new BadInputException(
                    fileName,
                    "this is not the output of ibnetdiscover or iblinkinfo, a Graphviz graph, Slurm's topology.conf, a topology of HPCC or SimAI, or a CSV file with a header such as StartDevice,StartPort,EndDevice,EndPort");
        }
        return reader.dump.build();
    }

    /** Tells whether any line is one of a port. A node's line is no proof, because a name in another format can look like one. */
    static boolean recognises(List<String> lines) {
        return lines.stream().anyMatch(line -> PORT.matcher(line).lookingAt() || PortListReader.recognises(line));
    }

    private void scan(int number, String line) {
        if (line.startsWith("#")) {
            return;
        }
        Matcher node = NODE.matcher(line);
        Matcher guid = GUID_LINE.matcher(line);
        if (line.matches("\\[\\d+].*")) {
            scanPort(number, line);
        } else if (guid.matches()) {
            announcedGuid = Long.parseUnsignedLong(guid.group(1), 16);
        } else if (node.find()) {
            scanNode(number, node);
        } else if (line.matches("include\\s+\".*")) {
            throw dump.error(number, "a file cannot include another; join them into one");
        }
    }

    private void scanNode(int number, Matcher match) {
        String id = match.group(3);
        Matcher inId = GUID_IN_ID.matcher(id);
        // A hand-written file may have no GUIDs.
        long guid = inId.matches()
                ? Long.parseUnsignedLong(inId.group(1), 16)
                : announcedGuid != 0 ? announcedGuid : Dump.madeUpGuid(dump.size());
        boolean isSwitch = match.group(1).equals("Switch");
        String description = match.group(4) == null || match.group(4).isBlank() ? id : match.group(4);
        dump.add(new Dump.NodeLine(number, id, isSwitch, Integer.parseInt(match.group(2)), description, guid));
        if (isSwitch) {
            dump.setSwitchLid(id, ownLid(match.group(5)));
        }
        current = id;
        announcedGuid = 0;
    }

    private void scanPort(int number, String line) {
        Matcher match = PORT.matcher(line);
        if (!match.matches()) {
            throw dump.error(number, "expected a port line such as [1] \"S-0002c90000000001\"[7]");
        }
        if (current == null) {
            throw dump.error(number, "a port before any Switch or Ca line");
        }
        dump.add(new Dump.CableLine(
                number,
                current,
                Integer.parseInt(match.group(1)),
                match.group(2) == null ? 0 : Long.parseUnsignedLong(match.group(2), 16),
                ownLid(match.group(6)),
                match.group(3),
                Integer.parseInt(match.group(4)),
                rateIn(match.group(6)),
                0));
    }

    private static int ownLid(String comment) {
        Matcher lid = OWN_LID.matcher(comment);
        return lid.find() ? Integer.parseInt(lid.group(1)) : Lid.NONE;
    }

    private static @Nullable LinkRate rateIn(String rest) {
        Matcher named = RATE.matcher(rest);
        if (named.find()) {
            return Units.widthAndSpeed(named.group(1));
        }
        Map<String, Integer> codes = new HashMap<>();
        RATE_CODE
                .matcher(rest.split("#", 2)[0])
                .results()
                .forEach(code -> codes.put(code.group(1), Integer.valueOf(code.group(2))));
        return codes.isEmpty()
                ? null
                : LinkRate.ofCodes(codes.getOrDefault("w", 2), codes.getOrDefault("s", 1), codes.getOrDefault("e", 0));
    }
}
