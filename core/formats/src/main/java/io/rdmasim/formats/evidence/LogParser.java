package io.rdmasim.formats.evidence;

import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.kernellog.LogLine;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes apart the lines that dmesg, journalctl, syslog, ftrace, trace-cmd, perf and {@code events --kernel} print. */
final class LogParser {
    private static final String SECONDS = "(?<seconds>\\d{1,9}\\.\\d{1,9})";
    private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";
    private static final String CLOCK =
            "(?<hour>\\d\\d):(?<minute>\\d\\d):(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?";
    private static final String DAY = "(?<month>[A-Z][a-z]{2}) +(?<day>\\d{1,2}) ";

    /** A syslog priority, or the facility and level of {@code dmesg -x}. */
    private static final Pattern LEVEL = Pattern.compile("<\\d{1,3}>|kern *:\\w+ *: ");

    /** The time since boot as dmesg prints it, perhaps with the caller's id. */
    private static final Pattern UPTIME = Pattern.compile("\\[ *" + SECONDS + "\\](?:\\[ *[TC]\\d+\\])? ?");

    /** The date of {@code dmesg -T}, and of syslog and journalctl. */
    private static final Pattern DATE =
            Pattern.compile("\\[?(?:[A-Z][a-z]{2} )?" + DAY + CLOCK + "(?: (?<year>\\d{4})\\])? ");

    private static final Pattern ISO_DATE =
            Pattern.compile("(?:[A-Z][a-z]{2} )?(?<year>\\d{4})-(?<month>\\d\\d)-(?<day>\\d\\d)[T ]" + CLOCK
                    + "(?:Z|[+-]\\d\\d:?\\d\\d| [A-Z]{3,4})? ");

    /** A time in a form that is not read, such as that of {@code dmesg -H} or of another language. */
    private static final Pattern OTHER_TIME = Pattern.compile("\\[[^\\]]{1,40}\\] ");

    private static final Pattern HOST = Pattern.compile("(?:.{0,30}? )??(?:(?<host>\\S+) )?kernel: ");

    /** ftrace's thread and CPU, or a node's name from {@code events --kernel}, and then the time. */
    private static final Pattern TRACE = Pattern.compile(
            "(?:(?<task>.{1,40}?) +(?:\\([ \\d-]+\\) +)?\\[\\d+\\] +(?:\\S{4,5} +)?|(?<host>[^\\s\\[]\\S*) )??"
                    + SECONDS + ": +");

    private static final Pattern TRACEPOINT = Pattern.compile("(?:\\w+:)?(?<name>i?cm_\\w+): *");

    /** A function's name, which the compiler may have given a suffix such as {@code .isra.0}, and its module. */
    private static final String SUFFIX = "(?:\\.[\\w.]+)?(?: \\[\\w+\\])?";

    private static final Pattern FUNCTION =
            Pattern.compile("(?:function: +)?(?<name>\\w+)" + SUFFIX + "(?: <--? ?(?<caller>\\w+)" + SUFFIX + ")?");
    private static final Pattern GRAPH_ENTRY =
            Pattern.compile("(?:" + SECONDS + " \\|)?.{0,80}\\| +(?<name>\\w+)" + SUFFIX + "\\(\\)(?: \\{|;).*");
    private static final Pattern MACHINE = Pattern.compile("## (\\S+):.*");
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*m");

    /** A leap year, for the dates that have none. */
    private static final int ANY_YEAR = 2024;

    private String machine = "";
    private long firstDate = Place.NO_TIME;

    // These are of the line that is being parsed.
    private String rest = "";
    private String host = "";
    private long nanos;

    LogLine parse(String written, long number) {
        rest = COLOUR.matcher(written).replaceAll("").replace('\u00a0', ' ').strip();
        nanos = Place.NO_TIME;
        Matcher heading = MACHINE.matcher(rest);
        machine = heading.matches() ? heading.group(1) : machine;
        host = machine;
        if (rest.startsWith("# tracer:")) {
            return line(number, LogLine.Form.HEADING, "", "", "");
        }
        Matcher trace = take(TRACE);
        String task = "";
        if (trace == null) {
            takeLogPrefix();
        } else {
            nanos = nanos(trace.group("seconds"));
            task = Objects.requireNonNullElse(trace.group("task"), "");
            host = Objects.requireNonNullElse(trace.group("host"), host);
        }
        return body(number, task, trace != null);
    }

    private LogLine body(long number, String task, boolean traced) {
        Matcher tracepoint = take(TRACEPOINT);
        if (tracepoint != null) {
            return line(number, LogLine.Form.TRACEPOINT, task, tracepoint.group("name"), rest);
        }
        Matcher function = FUNCTION.matcher(rest);
        if (traced && function.matches()) {
            return line(
                    number,
                    LogLine.Form.FUNCTION,
                    task,
                    function.group("name"),
                    Objects.requireNonNullElse(function.group("caller"), ""));
        }
        Matcher entry = GRAPH_ENTRY.matcher(rest);
        if (rest.contains("()") && entry.matches()) {
            nanos = entry.group("seconds") == null ? nanos : nanos(entry.group("seconds"));
            return line(number, LogLine.Form.FUNCTION, task, entry.group("name"), "");
        }
        return line(number, LogLine.Form.MESSAGE, task, "", rest);
    }

    private void takeLogPrefix() {
        take(LEVEL);
        takeTime();
        Matcher sender = rest.contains("kernel: ") ? take(HOST) : null;
        if (sender != null) {
            host = Objects.requireNonNullElse(sender.group("host"), host);
            // syslog keeps the kernel's own time too, which is the more exact.
            takeTime();
        }
    }

    private void takeTime() {
        Matcher uptime = take(UPTIME);
        if (uptime != null) {
            nanos = nanos(uptime.group("seconds"));
            return;
        }
        Matcher date = take(DATE);
        date = date == null ? take(ISO_DATE) : date;
        if (date == null) {
            take(OTHER_TIME);
        } else {
            nanos = sinceFirstDate(date);
        }
    }

    /** Returns the time since the file's first date. Time zones are ignored, as one file has one. */
    private long sinceFirstDate(Matcher date) {
        String month = date.group("month");
        try {
            long seconds = LocalDateTime.of(
                            date.group("year") == null ? ANY_YEAR : number(date, "year"),
                            Character.isDigit(month.charAt(0))
                                    ? Integer.parseInt(month)
                                    : Math.floorDiv(MONTHS.indexOf(month), 3) + 1,
                            number(date, "day"),
                            number(date, "hour"),
                            number(date, "minute"),
                            number(date, "second"))
                    .toEpochSecond(ZoneOffset.UTC);
            long absolute =
                    seconds * 1_000_000_000 + nanos("0." + Objects.requireNonNullElse(date.group("fraction"), "0"));
            firstDate = firstDate == Place.NO_TIME ? absolute : firstDate;
            return absolute - firstDate;
        } catch (DateTimeException noDate) {
            return Place.NO_TIME;
        }
    }

    /** Removes what a pattern matches at the start of the line. Returns null if it does not match. */
    private @Nullable Matcher take(Pattern prefix) {
        Matcher match = prefix.matcher(rest);
        if (!match.lookingAt()) {
            return null;
        }
        rest = rest.substring(match.end());
        return match;
    }

    private LogLine line(long number, LogLine.Form form, String task, String name, String text) {
        return new LogLine(new Place("line", number, nanos, host), form, task, name, text);
    }

    private static int number(Matcher match, String group) {
        return Integer.parseInt(match.group(group));
    }

    private static long nanos(String seconds) {
        return new BigDecimal(seconds).movePointRight(9).longValue();
    }
}
