package io.rdmasim.formats.run;

import io.rdmasim.formats.BadInputException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.regex.Pattern;

/** Names new runs, and finds the run that a shortened id means. */
public final class RunIds {
    private static final Pattern GENERATED = Pattern.compile(".+-\\d{8}-\\d{6}-\\p{XDigit}{4}");
    private static final int MOST_LISTED = 20;

    private RunIds() {}

    /**
     * Makes an id from a scenario's file name. The id is valid as the name of a topic or a folder, and sorts by time.
     */
    public static String next(String scenario) {
        String name = scenario.replaceFirst(".*/", "")
                .replaceFirst("\\.[^.]*$", "")
                .replaceAll("[^A-Za-z0-9]+", "-")
                .replaceAll("^-|-$", "");
        String time = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)
                .withZone(ZoneOffset.UTC)
                .format(Instant.now());
        String suffix = HexFormat.of().toHexDigits((short) new SplittableRandom().nextInt());
        return String.join("-", name.isEmpty() ? "run" : name.substring(0, Math.min(name.length(), 60)), time, suffix);
    }

    /** Whether the id has the form that {@link #next} gives, and so is not a name that a user chose. */
    public static boolean isGenerated(String id) {
        return GENERATED.matcher(id).matches();
    }

    /**
     * Returns {@code given} if it is one of the ids, and otherwise the one id that begins with it, if any. Throws if
     * several do.
     */
    public static Optional<String> complete(String given, Collection<String> ids) {
        if (ids.contains(given)) {
            return Optional.of(given);
        }
        List<String> matches = ids.stream()
                .filter(id -> !given.isEmpty() && id.startsWith(given))
                .distinct()
                .sorted()
                .toList();
        if (matches.size() > 1) {
            throw new BadInputException(
                    given, "the ids of " + matches.size() + " runs begin so; give more of one: " + list(matches));
        }
        return matches.stream().findFirst();
    }

    /** Lists ids for a message, and counts those for which it has no room. */
    public static String list(List<String> ids) {
        return ids.size() <= MOST_LISTED
                ? String.join(", ", ids)
                : String.join(", ", ids.subList(0, MOST_LISTED)) + " and " + (ids.size() - MOST_LISTED) + " more";
    }
}
