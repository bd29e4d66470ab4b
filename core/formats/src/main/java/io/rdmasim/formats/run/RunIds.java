package io.rdmasim.formats.run;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.SplittableRandom;

/** Names new runs. */
public final class RunIds {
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
}
