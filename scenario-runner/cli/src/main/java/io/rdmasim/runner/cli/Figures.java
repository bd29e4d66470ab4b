package io.rdmasim.runner.cli;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Formats a metric for a table: as a whole number from 1,000 on, and with four significant digits below that. */
final class Figures {
    private Figures() {}

    static String of(double value) {
        return Math.abs(value) >= 1000
                ? String.format(Locale.ROOT, "%,.0f", value)
                : BigDecimal.valueOf(value)
                        .round(new MathContext(4))
                        .stripTrailingZeros()
                        .toPlainString();
    }
}
