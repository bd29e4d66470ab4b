package io.rdmasim.formats;

import io.rdmasim.analysis.explain.TraceLine;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads ib_cm's and rdma_cm's tracepoints as ftrace, trace-cmd or {@code events --kernel} print them. Other lines are passed over. */
public final class KernelTrace {
    private static final Pattern LINE =
            Pattern.compile("(?:^|\\s)(\\d{1,6})\\.(\\d{1,9}):\\s+(?:\\w+:)?(i?cm_\\w+):\\s*(.*)");

    /** A heading that begins another kernel's part of the file. */
    private static final Pattern HEADING = Pattern.compile("## (\\S+):.*");

    private static final Pattern ANY_UPTIME = Pattern.compile("(?<=^|\\s)\\d*(\\d{6}\\.\\d{1,9}:)");

    private KernelTrace() {}

    public static List<TraceLine> read(Path file) {
        List<TraceLine> lines = parse(TextFiles.read(file), String.valueOf(file.getFileName()));
        if (lines.isEmpty()) {
            throw new BadInputException(
                    file.toString(),
                    "is neither an exported run nor a kernel trace: it has no line of an icm_* or cm_* tracepoint");
        }
        return lines;
    }

    public static List<TraceLine> parse(String text, String name) {
        List<TraceLine> lines = new ArrayList<>();
        String source = name;
        for (String written : text.lines().toList()) {
            Matcher heading = HEADING.matcher(written);
            // A long holds only 106 days in picoseconds, so only the last six digits of the uptime's seconds are kept.
            Matcher line = LINE.matcher(ANY_UPTIME.matcher(written).replaceFirst("$1"));
            if (heading.matches()) {
                source = heading.group(1);
            } else if (line.find()) {
                long time = new BigDecimal(line.group(1) + "." + line.group(2))
                        .movePointRight(12)
                        .longValue();
                lines.add(
                        new TraceLine(source, time, line.group(3), line.group(4).strip()));
            }
        }
        return lines;
    }
}
