package io.rdmasim.formats.topology;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.Spelling;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.LinkRate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@code iblinkinfo} prints. The plain form has a heading for each node, and names a peer only by its LID and
 * description. The form of {@code -l} has both GUIDs on every line, but does not say which nodes are switches.
 */
final class LinkInfoReader {
    private static final String GUID = "(?:0x(\\p{XDigit}{1,16})\\s+)?";
    private static final String LID_AND_PORT = "(\\d{1,5})\\s+(\\d{1,3})\\[[\\s\\d]*]\\s*";
    private static final Pattern LINE =
            Pattern.compile(GUID + "(?:\"(.*)\"\\s+)?" + LID_AND_PORT + "==\\((.*?)\\)==>\\s*(.*)");
    private static final Pattern PEER = Pattern.compile(GUID + LID_AND_PORT + "\"(.*)\"(.*)");
    private static final Pattern NO_PEER = Pattern.compile("\\[\\s*]\\s*\"\".*|\"Port not available\"");
    private static final Pattern HEADING =
            Pattern.compile("(?:Switch:?\\s+0x(\\p{XDigit}{1,16})|CA:|Router:)\\s*(.*?):?");
    private static final Pattern RATE =
            Pattern.compile("\\s*(\\d{1,2})X\\s*(\\d{1,3}(?:\\.\\d+)?)\\s*Gbps\\s*(\\(FDR10\\))?");

    /** A port as a line names it. {@code guid} is 0 if the line does not give it. */
    private record Mention(long guid, int lid, int port, String description) {
        /** Returns all that the plain form says of a peer. */
        Mention withoutGuid() {
            return new Mention(0, lid, port, description);
        }

        /** Returns what all ports of a switch have in common. */
        Mention nodeKey() {
            return new Mention(guid, guid == 0 ? lid : 0, 0, description);
        }

        boolean hasLid() {
            return lid > Lid.NONE && lid <= Lid.MAX_UNICAST;
        }
    }

    /** A port's line. {@code node} is null in the form of {@code -l}, which has no headings. */
    private record Line(
            int number,
            @Nullable Heading node,
            Mention own,
            @Nullable Mention peer,
            @Nullable LinkRate rate,
            boolean couldBeBetter) {}

    /** The heading of a node. An adapter's has no GUID, so that is derived from its first port's. */
    private record Heading(boolean isSwitch, long guid, String description) {}

    private final Reading reading;
    private final List<Line> lines = new ArrayList<>();

    /** The ports that are seen with each GUID or LID. Only the ports of a switch share one. */
    private final Map<Mention, Set<Integer>> portsByNode = new HashMap<>();

    private final Map<Mention, List<Line>> byOwnEnd = new HashMap<>();
    private final Map<Mention, Heading> switchesByLid = new HashMap<>();
    private final Map<Mention, Long> madeUpGuids = new HashMap<>();
    private int madeUp;
    private boolean inferredRole;
    private @Nullable Heading heading;

    private LinkInfoReader(Reading reading) {
        this.reading = reading;
    }

    static boolean recognises(List<String> text) {
        return text.stream().anyMatch(line -> line.contains("==(") && line.contains(")==>"));
    }

    static Topology read(List<String> text, Reading reading) {
        LinkInfoReader reader = new LinkInfoReader(reading);
        for (int index = 0; index < text.size(); index++) {
            reader.scan(index + 1, text.get(index));
        }
        reading.noteRatesInLanes();
        return reader.build();
    }

    private void scan(int number, String text) {
        Matcher node = HEADING.matcher(text);
        if (node.matches()) {
            heading = new Heading(
                    node.group(1) != null, guid(node.group(1)), node.group(2).strip());
        } else if (text.contains("==(") && !text.startsWith("#")) {
            Line line = parse(number, text);
            // A port that is down need not answer with its GUID.
            if (line.peer != null || line.own.guid != 0) {
                add(line);
            }
        }
    }

    private Line parse(int number, String text) {
        Matcher match = LINE.matcher(text);
        Matcher peer = PEER.matcher(match.matches() ? match.group(6) : "");
        if (!match.matches()
                || !(peer.matches() || NO_PEER.matcher(match.group(6)).matches())) {
            throw reading.error(
                    number,
                    "expected a whole line of iblinkinfo, such as 3 1[  ] ==( 4X 25.78125 Gbps Active/ LinkUp)==> 9 4[  ] \"leaf3\" ( )");
        }
        long guid = guid(match.group(1));
        int port = Integer.parseInt(match.group(4));
        Heading node = match.group(2) == null ? headingOf(number, guid, port) : null;
        Mention own = new Mention(
                node != null && node.isSwitch ? node.guid : guid,
                Integer.parseInt(match.group(3)),
                port,
                node == null ? match.group(2).strip() : node.description);
        return !peer.matches()
                ? new Line(number, node, own, null, null, /* couldBeBetter= */ false)
                : new Line(
                        number,
                        node,
                        own,
                        new Mention(
                                guid(peer.group(1)),
                                Integer.parseInt(peer.group(2)),
                                Integer.parseInt(peer.group(3)),
                                peer.group(4).strip()),
                        rateIn(match.group(5)),
                        peer.group(5).contains("Could be"));
    }

    /** Returns the heading above a port's line. Only an adapter's ports have GUIDs in their lines. */
    private Heading headingOf(int number, long portGuid, int port) {
        if (heading == null || (heading.isSwitch && portGuid != 0)) {
            throw reading.error(
                    number, "a port has no Switch or CA line above it; keep those lines, or use iblinkinfo -l");
        }
        if (!heading.isSwitch && heading.guid == 0) {
            heading = new Heading(/* isSwitch= */ false, portGuid - port, heading.description);
        }
        return heading;
    }

    private void add(Line line) {
        lines.add(line);
        byOwnEnd.computeIfAbsent(line.own.withoutGuid(), unused -> new ArrayList<>())
                .add(line);
        Stream.concat(Stream.of(line.own), Stream.ofNullable(line.peer))
                .forEach(end -> portsByNode
                        .computeIfAbsent(end.nodeKey(), unused -> new HashSet<>())
                        .add(end.port));
        if (line.node != null && line.node.isSwitch && line.own.hasLid()) {
            switchesByLid.put(line.own.withoutGuid().nodeKey(), line.node);
        }
    }

    private Topology build() {
        List<PortLine> listed = lines.stream()
                .map(line -> new PortLine(
                        line.number,
                        endOf(line.node, line.own),
                        line.peer == null ? null : peerOf(line, line.peer),
                        line.rate))
                .toList();
        reading.switches().requireAllFound();
        Set<PortLine.End> ownEnds = listed.stream().map(PortLine::own).collect(Collectors.toSet());
        Stream<PortLine> unlisted = listed.stream()
                .filter(line -> line.peer() != null && !ownEnds.contains(line.peer()))
                .map(line -> new PortLine(line.number(), requireNonNull(line.peer()), line.own(), null));
        Dump dump = reading.newDump();
        PortLine.addAll(Stream.concat(listed.stream(), unlisted).toList(), dump);
        Topology topology = dump.build();
        for (int index = 0; index < lines.size(); index++) {
            if (lines.get(index).couldBeBetter) {
                reading.noteBelowCapability(
                        new PortRef(dump.nodeOf(listed.get(index).own().id()), lines.get(index).own.port));
            }
        }
        if (inferredRole) {
            List<String> switches =
                    topology.switches().stream().map(Topology.NodeSpec::name).toList();
            reading.assumeUnless(
                    "switches",
                    "took a node without a Switch or CA line as a switch if its ports share a GUID or LID, which makes %s (%s); to name more, give fabric.switches or topo's --switches"
                            .formatted(Reading.count(switches.size(), "switch"), Spelling.sample(switches)));
        }
        return topology;
    }

    /** Finds a peer by its own line, which must lead back here if several nodes have its description and no LID yet. */
    private PortLine.End peerOf(Line line, Mention peer) {
        List<Line> named = byOwnEnd.getOrDefault(peer.withoutGuid(), List.of()).stream()
                .filter(other -> peer.guid == 0 || peer.guid == other.own.guid)
                .toList();
        List<Line> back = named.stream()
                .filter(other -> other.peer != null && other.peer.withoutGuid().equals(line.own.withoutGuid()))
                .toList();
        List<PortLine.End> ends = (back.isEmpty() ? named : back)
                .stream()
                        .map(other -> endOf(other.node, other.own))
                        .distinct()
                        .limit(2)
                        .toList();
        if (ends.size() > 1) {
            throw reading.error(
                    line.number,
                    "several nodes are \"%s\" with LID %s, so the peer is unknown; use iblinkinfo -l, which prints GUIDs"
                            .formatted(peer.description, peer.lid));
        }
        return ends.isEmpty() ? endOf(switchesByLid.get(peer.nodeKey()), peer) : ends.get(0);
    }

    private PortLine.End endOf(@Nullable Heading node, Mention port) {
        String description = port.description;
        boolean isNamed = reading.switches().isGiven()
                && reading.switches()
                        .includes(
                                NodeNames.of(List.of(description), List.of(0L)).get(0), description);
        if (node != null) {
            return new PortLine.End(
                    node.isSwitch, port.lid, port.port, node.isSwitch ? node.guid : port.guid, node.guid, description);
        }
        inferredRole = true;
        boolean isIdentified = port.guid != 0 || port.hasLid();
        boolean isSwitch = isNamed
                || NodeNames.isOfManagedSwitch(description)
                || (isIdentified
                        && portsByNode.getOrDefault(port.nodeKey(), Set.of()).size() > 1);
        if (port.guid != 0) {
            return new PortLine.End(isSwitch, port.lid, port.port, port.guid, description);
        }
        // This peer has no lines, as after --switches-only. Without a LID, nothing tells whether two such are one node.
        long guid = isIdentified
                ? madeUpGuids.computeIfAbsent(port.nodeKey(), unused -> Dump.madeUpGuid(madeUp++))
                : Dump.madeUpGuid(madeUp++);
        return new PortLine.End(isSwitch, port.lid, port.port, 0, guid, description);
    }

    /** Reads a link's width and the signalling rate of a lane, which is a little above its generation's nominal one. */
    private static @Nullable LinkRate rateIn(String state) {
        Matcher match = RATE.matcher(state);
        if (!match.lookingAt() || !LinkRate.isWidth(Integer.parseInt(match.group(1)))) {
            return null;
        }
        return Stream.of(LaneSpeed.values())
                .filter(speed -> (speed == LaneSpeed.FDR10) == (match.group(3) != null))
                .filter(speed -> LinkRate.of(1, speed).nominalGbps() <= Double.parseDouble(match.group(2)))
                .max(Comparator.naturalOrder())
                .map(speed -> LinkRate.of(Integer.parseInt(match.group(1)), speed))
                .orElse(null);
    }

    private static long guid(@Nullable String digits) {
        return digits == null ? 0 : Long.parseUnsignedLong(digits, 16);
    }
}
