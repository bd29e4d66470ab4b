package io.rdmasim.formats.topology;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.LinkRate;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rates and latencies of links, as files spell them. */
final class Rates {
    private static final Pattern NUMBER = Pattern.compile("\\d+(?:\\.\\d*)?(?:[eE]\\+?\\d{1,2})?");
    private static final Pattern UNKNOWN = Pattern.compile("|-|\\?|n/?a|none|auto|unknown", Pattern.CASE_INSENSITIVE);
    private static final Pattern AMBIGUOUS_COMMA = Pattern.compile("\\s*[1-9]\\d{0,2},\\d{3}[^\\d,.]*");
    private static final Pattern GENERATION =
            Pattern.compile("(?i)(?:([\\d.]+ ?G\\S*) )?([SDQFEHNX]DR(?:10)?)[- ]?(\\d{2,4})?");

    /** Below this a bare number counts Gb/s, and from it on Mb/s, as in ethtool and NDT files. */
    private static final BigDecimal LEAST_IN_MEGABITS = BigDecimal.valueOf(1000);

    private static final BigDecimal LEAST_IN_BITS = BigDecimal.valueOf(100_000_000);

    private Rates() {}

    /** Spells a rate as a width and a speed, unless those would stand for another rate. */
    static String inLanes(LinkRate rate) {
        return rate.equals(LinkRate.of(rate.lanes(), rate.speed())) ? rate.toString() : inGigabits(rate);
    }

    static String inGigabits(LinkRate rate) {
        return BigDecimal.valueOf(rate.bitsPerSecond(), 9).stripTrailingZeros().toPlainString() + "Gbps";
    }

    /** Parses a rate, or returns null if the text says that it is unknown. {@code unit} is that of a bare number, or empty. */
    static @Nullable LinkRate rate(String written, String unit, int line, Reading reading) {
        String text = withDecimalPoint(written, reading);
        if (UNKNOWN.matcher(text).matches()) {
            return null;
        }
        Matcher generation = GENERATION.matcher(text);
        if (generation.matches()) {
            reading.noteRatesInLanes();
            return reading.at(line, () -> ofGeneration(generation));
        }
        if (Units.widthAndSpeed(text) != null) {
            reading.noteRatesInLanes();
        }
        String whole = !NUMBER.matcher(text).matches()
                ? text.replaceFirst("(?i)(?<=G)(bE|E|igE|b/sec|bits?/sec)$", "")
                : unit.isEmpty() ? withLikelyUnit(new BigDecimal(text), reading) : text + unit;
        return reading.at(line, () -> Units.rate(whole));
    }

    /** Parses a latency, or returns 0 if the text gives none. {@code unit} is that of a bare number, or empty. */
    static long latency(String written, String unit, int line, Reading reading) {
        String text = withDecimalPoint(written, reading);
        if (UNKNOWN.matcher(text).matches()) {
            return 0;
        }
        long latency = reading.at(line, () -> Units.time(NUMBER.matcher(text).matches() ? text + unit : text));
        if (latency > SECOND) {
            throw reading.error(line, "the latency '" + written + "' is beyond the limit of 1s");
        }
        return latency;
    }

    /** Parses a generation such as HDR, which has four lanes unless a data rate beside it says otherwise, as in HDR100. */
    private static LinkRate ofGeneration(Matcher match) {
        LinkRate wide = Units.rate("4x" + match.group(2));
        if (match.group(1) == null && match.group(3) == null) {
            return wide;
        }
        LinkRate given = Units.rate(match.group(3) == null ? match.group(1) : match.group(3) + "G");
        int lanes = (int) Math.round(
                given.bitsPerSecond() / 1e9 / LinkRate.of(1, wide.speed()).nominalGbps());
        return LinkRate.isWidth(lanes) ? LinkRate.of(lanes, wide.speed()) : given;
    }

    private static String withLikelyUnit(BigDecimal number, Reading reading) {
        if (number.compareTo(LEAST_IN_BITS) >= 0) {
            reading.assume("took rates without a unit as bit/s");
            return number.movePointLeft(6).toPlainString() + "M";
        }
        boolean gigabits = number.compareTo(LEAST_IN_MEGABITS) < 0;
        reading.assume(
                gigabits
                        ? "took rates below 1000 without a unit as Gb/s"
                        : "took rates of 1000 or more without a unit as Mb/s");
        return number.toPlainString() + (gigabits ? "G" : "M");
    }

    /** Removes the separators of thousands. Any other comma is a decimal one. */
    private static String withDecimalPoint(String text, Reading reading) {
        if (AMBIGUOUS_COMMA.matcher(text).matches()) {
            reading.assume("took a comma before three digits as a separator of thousands, so that 1,500 is 1500");
        }
        return text.strip()
                .replaceAll("(?<=\\d)(?<!^0)[,' \u202f](?=\\d{3}(?!\\d))", "")
                .replace(',', '.');
    }
}
