package io.rdmasim.analysis.evidence;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Formats the numbers in reports. Times are in nanoseconds. */
public final class Words {
    private Words() {}

    /** Formats a point in time as seconds, to the microsecond. */
    public static String time(long nanos) {
        return BigDecimal.valueOf(nanos, 9).setScale(6, RoundingMode.HALF_UP).toPlainString();
    }

    /** Formats a length of time to three significant digits. */
    public static String span(long nanos) {
        int scale = nanos >= 1_000_000_000 || nanos == 0 ? 9 : nanos >= 1_000_000 ? 6 : 3;
        return BigDecimal.valueOf(nanos, scale)
                        .round(new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString()
                + (scale == 9 ? " s" : scale == 6 ? " ms" : " us");
    }

    public static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    public static String counted(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    public static String times(long count) {
        return count == 1 ? "once" : count == 2 ? "twice" : number(count) + " times";
    }

    public static String hex(long number) {
        return "0x" + Long.toHexString(number);
    }

    /** Lists counts by name, as in "3 REQ, 1 REP". */
    public static String tally(Map<String, Long> counts) {
        return counts.entrySet().stream()
                .map(entry -> number(entry.getValue()) + " " + entry.getKey())
                .collect(Collectors.joining(", "));
    }
}
