package io.rdmasim.formats.topology;

import java.util.List;
import java.util.regex.Pattern;

/** Text as it is captured from a terminal. */
final class TerminalText {
    private static final Pattern ESCAPE = Pattern.compile("\u001b\\[[\\d;?]*\\p{Alpha}");

    private TerminalText() {}

    /** Returns the lines without colours, and without space at either end. */
    static List<String> lines(String text) {
        return text.lines().map(line -> withoutColours(line).strip()).toList();
    }

    static String withoutColours(String text) {
        return ESCAPE.matcher(text).replaceAll("");
    }
}
