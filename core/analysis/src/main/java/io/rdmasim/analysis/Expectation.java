package io.rdmasim.analysis;

import java.math.BigDecimal;
import java.util.Map;
import java.util.Set;

/** A condition on a metric. */
public record Expectation(String metric, Comparison comparison, BigDecimal bound) {
    /** The operators. Those of two characters come first, so that a prefix match finds the right one. */
    public enum Comparison {
        AT_MOST("<="),
        AT_LEAST(">="),
        EQUAL("=="),
        NOT_EQUAL("!="),
        BELOW("<"),
        ABOVE(">");

        private final String symbol;

        Comparison(String symbol) {
            this.symbol = symbol;
        }

        public String symbol() {
            return symbol;
        }

        boolean accepts(int sign) {
            return switch (this) {
                case AT_MOST -> sign <= 0;
                case AT_LEAST -> sign >= 0;
                case EQUAL -> sign == 0;
                case NOT_EQUAL -> sign != 0;
                case BELOW -> sign < 0;
                case ABOVE -> sign > 0;
            };
        }
    }

    /** The result of checking an expectation against a run's metrics. */
    public record Verdict(String metric, String expected, Number actual, boolean passed) {}

    /**
     * Tells whether a name that a user wrote means this metric. App names ignore case, so {@code apps.Server.ops} means
     * {@code apps.server.ops}.
     */
    public static boolean names(String written, String metric) {
        return written.equals(metric) || (written.startsWith("apps.") && written.equalsIgnoreCase(metric));
    }

    /**
     * Checks the expectation. A metric that is absent counts as 0, because a counter that never moved may be left out.
     */
    public Verdict check(Map<String, Number> metrics) {
        Number actual = metrics.getOrDefault(nameIn(metrics.keySet()), 0L);
        boolean passed = comparison.accepts(new BigDecimal(actual.toString()).compareTo(bound));
        return new Verdict(metric, comparison.symbol + " " + bound, actual, passed);
    }

    /** Returns the run's own name for the expected metric, preferring an exact match. */
    public String nameIn(Set<String> metrics) {
        return metrics.contains(metric)
                ? metric
                : metrics.stream()
                        .filter(name -> names(metric, name))
                        .findFirst()
                        .orElse(metric);
    }
}
