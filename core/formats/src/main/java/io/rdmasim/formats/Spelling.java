package io.rdmasim.formats;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a misspelt name was meant to be. */
public final class Spelling {
    private static final int MAX_LISTED = 16;
    private static final int MAX_EDITS = 16;
    private static final int MAX_SAMPLED = 6;

    private Spelling() {}

    /**
     * Returns the end of an error message. It suggests the nearest of {@code known}, or lists them all if they are few,
     * or is empty.
     */
    public static String hint(String given, Collection<String> known) {
        return nearest(given, known)
                .map(nearest -> "; did you mean '" + nearest + "'?")
                .orElse(
                        known.isEmpty() || known.size() > MAX_LISTED
                                ? ""
                                : "; expected one of: " + String.join(", ", known));
    }

    /** Lists choices as in "1, 2 or 4". */
    public static String alternatives(List<?> choices) {
        return choices.stream()
                .map(Object::toString)
                .collect(Collectors.joining(", "))
                .replaceFirst(", (?=[^,]*$)", " or ");
    }

    /** Lists a few names whole, and of more only the first ones and the last. */
    public static String sample(List<String> names) {
        return names.size() <= MAX_SAMPLED
                ? String.join(", ", names)
                : String.join(", ", names.subList(0, MAX_SAMPLED - 1)) + ", ..., " + names.get(names.size() - 1);
    }

    /** Returns the known name that is nearest to the given one, if it is near enough to have been meant. */
    public static Optional<String> nearest(String given, Collection<String> known) {
        String typed = given.toLowerCase(Locale.ROOT);
        // The threshold bounds the time that a very long name takes.
        LevenshteinDistance near = new LevenshteinDistance(Math.min(MAX_EDITS, Math.max(1, (given.length() + 1) / 3)));
        ToIntFunction<String> distance = name -> near.apply(typed, name.toLowerCase(Locale.ROOT));
        return known.stream().filter(name -> distance.applyAsInt(name) >= 0).min(Comparator.comparingInt(distance));
    }
}
