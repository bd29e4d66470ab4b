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

    /** How an expectation came out. */
    public record Verdict(String metric, String expected, Number actual, boolean passed) {}

    /** As {@code app: Server} is the app {@code server}, so {@code apps.Server.ops} is {@code apps.server.ops}. */
    public static boolean names(String written, String metric) {
        return written.equals(metric) || (written.startsWith("apps.") && written.equalsIgnoreCase(metric));
    }

    /** A counter that never moved may be absent, and is then 0. */
    public Verdict check(Map<String, Number> metrics) {
        Number actual = metrics.getOrDefault(nameIn(metrics.keySet()), 0L);
        boolean passed = comparison.accepts(new BigDecimal(actual.toString()).compareTo(bound));
        return new Verdict(metric, comparison.symbol + " " + bound, actual, passed);
    }

    /** Which of a run's metrics it is about. An exact match comes first. */
    String nameIn(Set<String> metrics) {
        return metrics.contains(metric)
                ? metric
                : metrics.stream()
                        .filter(name -> names(metric, name))
                        .findFirst()
                        .orElse(metric);
    }
}
