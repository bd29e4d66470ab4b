package io.rdmasim.analysis.explain;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One tracepoint of a real kernel.
 *
 * @param source which kernel it is from, where a file holds several
 * @param time in picoseconds since that kernel booted
 * @param rest what follows its name
 */
public record TraceLine(String source, long time, String name, String rest) {
    /** Returns the value of a field, or an empty string if the line has no such field. */
    String field(String key) {
        Matcher match =
                Pattern.compile("(?:^|\\s)" + Pattern.quote(key) + "=(\\S+)").matcher(rest);
        return match.find() ? match.group(1) : "";
    }
}
