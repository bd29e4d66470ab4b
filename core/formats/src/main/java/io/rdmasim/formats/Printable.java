package io.rdmasim.formats;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes a user's text fit for one line of a terminal, and for XML 1.0. */
public final class Printable {
    /** Control characters other than the tab, halves of surrogate pairs, and the two characters that XML also bans. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}\\uFFFE\\uFFFF&&[^\\t]]");

    private Printable() {}

    /** Writes each such character as Java and JSON escape it: a backslash, a {@code u} and four hexadecimal digits. */
    public static String of(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(unfit -> Matcher.quoteReplacement(String.format(
                        Locale.ROOT, "\\u%04x", (int) unfit.group().charAt(0))));
    }
}
