package io.rdmasim.runner.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.analysis.Metrics;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.topology.TopologyFile;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.formats.yaml.Setting;
import java.io.BufferedWriter;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the values that several commands take. */
final class Arguments {
    private Arguments() {}

    /**
     * Wraps an option's text as a setting, so that it is parsed, and its errors are worded, like a scenario's values.
     */
    static Setting setting(String option, String text) {
        return Setting.of(option, "", text);
    }

    static long time(String option, @Nullable String text, long fallback) {
        return text == null ? fallback : setting(option, text).time();
    }

    /** Refuses a scenario that cannot fit the heap. Java would collect garbage for a long time before it gave up. */
    static void requireHeapFor(ScenarioFile file, String name) {
        long needed = file.footprint().leastBytes() >> 20;
        long heap = Runtime.getRuntime().maxMemory() >> 20;
        refuseIf(
                needed > heap,
                name,
                String.format(
                        Locale.ROOT,
                        "%,d hosts and %,d connections need more than %,d MiB, and Java's heap has %,d; raise that, as in JAVA_OPTS=-Xmx%dg, run on services with --kafka, or use fewer",
                        file.scenario().topology().hosts().size(),
                        file.footprint().connections(),
                        needed,
                        heap,
                        2 * needed / 1024 + 1));
    }

    /**
     * Returns how many runs of a scenario fit the heap at once, and at least 1. A run needs up to twice its estimated minimum.
     */
    static int runsThatFit(ScenarioFile file) {
        long each = 2 * file.footprint().leastBytes();
        return (int)
                Math.max(1, Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / each));
    }

    /** Builds the topology that a formula describes, or reads it from the file of that name. */
    static TopologyFile topology(String source, TopologyFile.Options options) {
        TopologyFile file = TopologySpec.isFormula(source)
                ? TopologyFile.of(setting(source, source).parse(TopologySpec::generate))
                : TopologyFile.read(TextFiles.read(Path.of(source)), source, options);
        file.warnings().forEach(Rdmasim::warn);
        return file;
    }

    /** Refuses a {@code --metric} that the scenario cannot have. */
    static void requireMetric(ScenarioFile file, String metric) {
        Set<String> known = Metrics.names(file.scenario());
        refuseIf(
                !known.contains(metric),
                "--metric",
                "there is no metric '" + metric + "'" + Spelling.hint(metric, known));
    }

    static void refuseIf(boolean wrong, String option, String cause) {
        if (wrong) {
            throw new BadInputException(option, cause);
        }
    }

    /** Returns the nodes that a selector chooses, or every node if there is no selector. */
    static BitSet nodes(ScenarioFile file, String option, @Nullable String selector) {
        return file.selectors().chosen(selector == null ? null : setting(option, selector));
    }

    /** Returns a buffered writer to standard output, which writes UTF-8 in any locale. */
    static PrintWriter standardOutput() {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out, UTF_8), 1 << 16));
    }
}
