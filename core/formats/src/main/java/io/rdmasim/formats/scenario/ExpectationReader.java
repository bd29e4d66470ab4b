package io.rdmasim.formats.scenario;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.Metrics;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.binding.Problems;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Units;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads {@code expect}: for each metric a number, a comparison such as {@code ">= 10"}, or a list of these. */
final class ExpectationReader {
    private ExpectationReader() {}

    /**
     * Reads the expectations. Without {@code appsKnown} some apps may be missing from the scenario, so the names of
     * apps' metrics are not checked.
     */
    static List<Expectation> read(Setting expect, Scenario scenario, Problems problems, boolean appsKnown) {
        List<Expectation> expectations = new ArrayList<>();
        Set<String> known = Metrics.names(scenario);
        problems.check(() -> expect.entries()
                .forEach((metric, conditions) -> problems.check(() -> {
                    if ((appsKnown || !metric.startsWith("apps."))
                            && known.stream().noneMatch(name -> Expectation.names(metric, name))) {
                        throw conditions.error("unknown metric" + Spelling.hint(metric, known));
                    }
                    if (conditions.items().isEmpty()) {
                        throw conditions.error("has no value; a comparison needs quotes, as in \"> 0\"");
                    }
                    conditions
                            .items()
                            .forEach(condition -> expectations.add(condition.parse(text -> parse(metric, text))));
                })));
        return expectations;
    }

    private static Expectation parse(String metric, String text) {
        for (Expectation.Comparison comparison : Expectation.Comparison.values()) {
            if (text.startsWith(comparison.symbol())) {
                return new Expectation(
                        metric,
                        comparison,
                        bound(
                                metric,
                                text.substring(comparison.symbol().length()).strip()));
            }
        }
        return new Expectation(metric, Expectation.Comparison.EQUAL, bound(metric, text.replaceFirst("^=\\s*", "")));
    }

    /** A metric in seconds may be compared with a time that has its unit. */
    private static BigDecimal bound(String metric, String text) {
        boolean isTime = metric.endsWith("_s") && !metric.endsWith("_per_s") && text.matches(".*\\p{L}");
        return isTime
                ? new BigDecimal(BigDecimal.valueOf(Units.time(text), 12)
                        .stripTrailingZeros()
                        .toPlainString())
                : Units.number(text);
    }
}
