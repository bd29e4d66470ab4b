package io.rdmasim.formats.topology;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.LinkRate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A topology, and what reading it brought to light.
 *
 * @param format the format's name for users
 * @param ratesInLanes whether the source gives rates as widths and speeds, such as 4xEDR
 * @param warnings each names its place
 * @param belowCapability the links that the source says could be wider or faster
 */
public record TopologyFile(
        Topology topology,
        String format,
        boolean ratesInLanes,
        List<Assumption> assumptions,
        List<String> warnings,
        List<Topology.Cable> belowCapability) {
    /** What was taken for granted where a file is silent. {@code key} is the key of {@code fabric} that settles it, or empty. */
    public record Assumption(String text, String key) {}

    /**
     * What the user says about a file.
     *
     * @param switches names, ranges and globs of the nodes that are switches
     * @param joined whether adapters are to be joined into machines
     */
    public record Options(List<String> switches, boolean joined) {
        public static final Options NONE = new Options(List.of(), false);
    }

    /** Wraps a topology that a formula made. */
    public static TopologyFile of(Topology generated) {
        return new TopologyFile(generated, "formula", true, List.of(), List.of(), List.of());
    }

    /** Reads a file of any format, which is recognised by its content. The adapters are not yet joined, unless the file says so. */
    public static TopologyFile read(String text, String fileName, Options options) {
        if (text.isBlank()) {
            throw new BadInputException(fileName, "is empty");
        }
        Reading reading = new Reading(fileName, options);
        List<String> lines = TerminalText.lines(text);
        if (!IbnetdiscoverReader.recognises(lines)) {
            if (LinkInfoReader.recognises(lines)) {
                return reading.finish("iblinkinfo", LinkInfoReader.read(lines, reading));
            }
            if (DotReader.recognises(text)) {
                return reading.finish("Graphviz", DotReader.read(text, reading));
            }
            if (SlurmReader.recognises(lines)) {
                return reading.finish("Slurm", SlurmReader.read(lines, reading));
            }
            if (HpccReader.recognises(lines)) {
                HpccReader reader = new HpccReader(lines, reading);
                return reading.finish(reader.format(), reader.read());
            }
            Optional<Character> separator = CableCsvReader.separatorOf(lines);
            if (separator.isPresent()) {
                return reading.finish("CSV", CableCsvReader.read(text, separator.get(), reading));
            }
        }
        List<String> warnings = new ArrayList<>();
        Topology topology = IbnetdiscoverReader.read(text, fileName, warnings::add);
        if (!options.switches.isEmpty()) {
            warnings.add(fileName + ": says itself which nodes are switches, so naming them has no effect");
        }
        return new TopologyFile(topology, "ibnetdiscover", true, List.of(), warnings, List.of());
    }

    /** Returns the same with the adapters joined into machines. It throws IllegalArgumentException with the cause. */
    public TopologyFile joined() {
        return new TopologyFile(
                JoinedAdapters.of(topology), format, ratesInLanes, assumptions, warnings, belowCapability);
    }

    /** Spells a rate in the way of the source, and so that it reads back as the same. */
    public String spell(LinkRate rate) {
        return ratesInLanes ? Rates.inLanes(rate) : Rates.inGigabits(rate);
    }
}
