package io.rdmasim.formats;

import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Shell-style name patterns: {@code *} for any text, {@code ?} for one character. */
public final class Glob {
    private Glob() {}

    public static boolean isPattern(String text) {
        return text.contains("*") || text.contains("?");
    }

    public static Predicate<String> matcher(String glob) {
        return Pattern.compile(Pattern.quote(glob).replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q"))
                .asMatchPredicate();
    }
}
