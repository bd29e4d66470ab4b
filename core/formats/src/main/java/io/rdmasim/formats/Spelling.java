package io.rdmasim.formats;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a misspelt name was meant to be. */
public final class Spelling {
    private static final int MOST_TO_LIST = 16;

    private Spelling() {}

    /** The end of an error message: the nearest of {@code known}, else all of them if they are few, else nothing. */
    public static String hint(String given, Collection<String> known) {
        String typed = given.toLowerCase(Locale.ROOT);
        ToIntFunction<String> distance =
                name -> LevenshteinDistance.getDefaultInstance().apply(typed, name.toLowerCase(Locale.ROOT));
        return known.stream()
                .min(Comparator.comparingInt(distance))
                .filter(nearest -> distance.applyAsInt(nearest) <= Math.max(1, (given.length() + 1) / 3))
                .map(nearest -> "; did you mean '" + nearest + "'?")
                .orElse(
                        known.isEmpty() || known.size() > MOST_TO_LIST
                                ? ""
                                : "; expected one of: " + String.join(", ", known));
    }
}
