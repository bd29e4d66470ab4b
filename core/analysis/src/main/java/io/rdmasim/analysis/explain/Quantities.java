package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Formats simulated times, which are in picoseconds, and apps' texts for explanations. */
final class Quantities {
    private Quantities() {}

    static String at(long time) {
        return String.format(Locale.ROOT, time < Time.SECOND ? "%.6f s" : "%.3f s", Time.toSeconds(time));
    }

    /** Formats a length of time to three significant digits. */
    static String span(long length) {
        int scale = length >= Time.SECOND ? 12 : length >= Time.MILLISECOND ? 9 : 6;
        return BigDecimal.valueOf(length, scale)
                        .round(new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString()
                + (scale == 12 ? " s" : scale == 9 ? " ms" : " us");
    }

    /** An app's own text, on one line and without the characters that would steer a terminal. */
    static String quoted(String text) {
        return '"' + text.replaceAll("\\p{Cc}+", " ") + '"';
    }
}
