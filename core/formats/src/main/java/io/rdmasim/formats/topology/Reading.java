package io.rdmasim.formats.topology;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** What the readers of one file share: its name, what the user says about it, and what they have to report. */
final class Reading {
    private final String fileName;
    private final boolean joined;
    private final SwitchNames switches;
    private final Set<TopologyFile.Assumption> assumptions = new LinkedHashSet<>();
    private final List<String> warnings = new ArrayList<>();
    private final Set<PortRef> belowCapability = new LinkedHashSet<>();
    private boolean ratesInLanes;

    Reading(String fileName, TopologyFile.Options options) {
        this.fileName = fileName;
        joined = options.joined();
        switches = new SwitchNames(options.switches(), fileName);
    }

    boolean joinsAdapters() {
        return joined;
    }

    SwitchNames switches() {
        return switches;
    }

    Dump newDump() {
        return new Dump(fileName, warnings::add);
    }

    /** Reports an assumption, in a sentence whose subject is left out, as in "took leaf1 as a switch". */
    void assume(String text) {
        assumeUnless("", text);
    }

    /** Reports an assumption that a key of {@code fabric} settles. */
    void assumeUnless(String key, String text) {
        assumptions.add(new TopologyFile.Assumption(text, key));
    }

    void warn(int line, String text) {
        warnings.add(fileName + ":" + line + ": " + text);
    }

    void noteRatesInLanes() {
        ratesInLanes = true;
    }

    void noteBelowCapability(PortRef port) {
        belowCapability.add(port);
    }

    BadInputException error(int line, String cause) {
        return new BadInputException(fileName + ":" + line, cause);
    }

    /** Runs a parser that throws IllegalArgumentException, and gives its error a line. */
    <T> T at(int line, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw error(line, String.valueOf(e.getMessage()));
        }
    }

    TopologyFile finish(String format, Topology topology) {

        long unrated =
                topology.cables().stream().filter(cable -> cable.rate() == null).count();
        if (unrated > 0) {
            assumeUnless(
                    "rate",
                    "found no rate for %s; fabric.rate applies, by default %s"
                            .formatted(share(unrated, topology), Rates.inGigabits(Fabric.USUAL_RATE)));
        }
        long untimed =
                topology.cables().stream().filter(cable -> cable.latency() == 0).count();
        if (untimed > 0) {
            assumeUnless(
                    "timing", "found no latency for %s; fabric.timing applies".formatted(share(untimed, topology)));
        }
        return new TopologyFile(
                topology,
                format,
                ratesInLanes,
                List.copyOf(assumptions),
                warnings,
                topology.cables().stream()
                        .filter(cable -> belowCapability.contains(cable.a()) || belowCapability.contains(cable.b()))
                        .toList());
    }

    /** Counts things, as in "1 link" or "2 links". */
    static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : noun.endsWith("ch") ? "es" : "s");
    }

    private static String share(long links, Topology topology) {
        return links == topology.cables().size()
                ? "any link"
                : links + " of " + topology.cables().size() + " links";
    }
}
