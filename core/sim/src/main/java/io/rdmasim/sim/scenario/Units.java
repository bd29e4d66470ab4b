package io.rdmasim.sim.scenario;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.LinkRate;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Times, sizes and rates as people write them. Each parser throws IllegalArgumentException with the cause. */
public final class Units {
    /**
     * The longest time that can be written. It is far enough below the range of simulated time that sums of a few times
     * cannot overflow.
     */
    private static final long MAX_TIME = 20 * 86_400 * SECOND;

    private static final Pattern QUANTITY =
            Pattern.compile("(-?(?:\\d[\\d_]*\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d{1,2})?)\\h*(\\S*)");
    private static final Pattern WIDTH_AND_SPEED = Pattern.compile("(\\d{1,2})x\\s*(\\w+)", Pattern.CASE_INSENSITIVE);

    private record UnitOfTime(long length, List<String> names) {}

    private static final List<UnitOfTime> TIME_UNITS = List.of(
            new UnitOfTime(1, List.of("ps", "")),
            new UnitOfTime(NANOSECOND, List.of("ns")),
            new UnitOfTime(MICROSECOND, List.of("us", "\u00b5s", "\u03bcs")),
            new UnitOfTime(MILLISECOND, List.of("ms")),
            new UnitOfTime(SECOND, List.of("s", "sec")),
            new UnitOfTime(60 * SECOND, List.of("m", "min")),
            new UnitOfTime(3600 * SECOND, List.of("h")),
            new UnitOfTime(86_400 * SECOND, List.of("d")));

    private Units() {}

    public static long time(String text) {
        Matcher quantity = quantity(text, "a time, such as 500ms");
        BigDecimal number = number(quantity);
        String name = unit(quantity);
        if (name.isEmpty() && number.signum() != 0) {
            throw new IllegalArgumentException("'%s' needs a unit, as in %<ss or %<sms".formatted(text));
        }
        long unit = TIME_UNITS.stream()
                .filter(known -> known.names.contains(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + text + "' has no unit of time: use ns, us, ms, s, min, h or d"))
                .length;
        return scaled(text, number, unit, MAX_TIME, "20 days");
    }

    /** Parses a size. KB, MB and so on are powers of 1,000, and KiB, MiB and so on are powers of 1,024. */
    public static long bytes(String text) {
        Matcher quantity = quantity(text, "a size, such as 64KiB");
        Matcher unit = Pattern.compile("(?:([kmgt])(i?))?b?").matcher(unit(quantity));
        if (!unit.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' has no unit of size: use B, KB, KiB, MB, MiB, GB or GiB");
        }
        int power = unit.group(1) == null ? 0 : "kmgt".indexOf(unit.group(1)) + 1;
        long factor = BigInteger.valueOf("i".equals(unit.group(2)) ? 1024 : 1000)
                .pow(power)
                .longValue();
        return scaled(text, number(quantity), factor, 1L << 44, "16 TiB");
    }

    /** Parses a data rate such as 100Gbps, or a width and speed such as 4xEDR. */
    public static LinkRate rate(String text) {
        LinkRate named = widthAndSpeed(text);
        if (named != null) {
            return named;
        }
        Matcher quantity = quantity(text, "a rate, such as 100Gbps or 4xEDR");
        Matcher unit = Pattern.compile("([mgt])(bps|b/s|bit/s|bit|b)?").matcher(unit(quantity));
        if (!unit.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a rate, such as 100Gbps or 4xEDR");
        }
        long factor =
                BigInteger.valueOf(1000).pow("mgt".indexOf(unit.group(1)) + 2).longValue();
        long bitsPerSecond = scaled(text, number(quantity), factor, 100_000_000_000_000L, "100 Tb/s");
        if (bitsPerSecond < 1_000_000) {
            throw new IllegalArgumentException("'" + text + "' is below the limit of 1 Mb/s");
        }
        return LinkRate.ofBitsPerSecond(bitsPerSecond);
    }

    /** Parses a width and speed such as 4xEDR, or returns null if the text is none. */
    public static @Nullable LinkRate widthAndSpeed(String text) {
        Matcher match = WIDTH_AND_SPEED.matcher(text.strip());
        if (!match.matches() || !LinkRate.isWidth(Integer.parseInt(match.group(1)))) {
            return null;
        }
        return Arrays.stream(LaneSpeed.values())
                .filter(speed -> speed.name().equalsIgnoreCase(match.group(2)))
                .findFirst()
                .map(speed -> LinkRate.of(Integer.parseInt(match.group(1)), speed))
                .orElse(null);
    }

    /** Parses a plain number, a hexadecimal one, or a percentage. */
    public static BigDecimal number(String text) {
        if (text.matches("0[xX]\\p{XDigit}{1,16}")) {
            return new BigDecimal(new BigInteger(text.substring(2), 16));
        }
        Matcher quantity = quantity(text, "a number");
        boolean percent = unit(quantity).equals("%");
        if (!percent && !unit(quantity).isEmpty()) {
            throw new IllegalArgumentException("'" + text + "' is not a number");
        }
        return percent ? number(quantity).movePointLeft(2) : number(quantity);
    }

    /** Formats a time exactly, in the largest unit that keeps the number at 1 or above. */
    public static String formatTime(long time) {
        List<String> units = List.of("ps", "ns", "us", "ms", "s");
        int step = time == 0
                ? units.size() - 1
                : Math.min(units.size() - 1, (Long.toString(time).length() - 1) / 3);
        return BigDecimal.valueOf(time, 3 * step).stripTrailingZeros().toPlainString() + units.get(step);
    }

    private static Matcher quantity(String text, String expected) {
        Matcher match = QUANTITY.matcher(text.strip());
        if (!match.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not " + expected);
        }
        return match;
    }

    private static BigDecimal number(Matcher quantity) {
        return new BigDecimal(quantity.group(1).replace("_", ""));
    }

    private static String unit(Matcher quantity) {
        return quantity.group(2).toLowerCase(Locale.ROOT);
    }

    private static long scaled(String text, BigDecimal number, long unit, long max, String limit) {
        BigDecimal value = number.multiply(BigDecimal.valueOf(unit));
        if (value.signum() < 0) {
            throw new IllegalArgumentException("'" + text + "' is negative");
        }
        if (value.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw new IllegalArgumentException("'" + text + "' is beyond the limit of " + limit);
        }
        return value.setScale(0, RoundingMode.HALF_UP).longValue();
    }
}
