package io.rdmasim.runner.cli;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** A metric for a table: whole from 1,000 on, and to four digits below. */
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
