package io.rdmasim.sim.observe;

import io.rdmasim.api.Time;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A part of a node's state, for a person to read. A cell is a number or a text. */
public record Table(String title, List<String> columns, List<List<Object>> rows) {
    /** Creates a table. {@code columns} holds the column names, separated by spaces. */
    public static Table of(String title, String columns, Stream<List<Object>> rows) {
        return new Table(title, List.of(columns.split(" ")), rows.toList());
    }

    public static List<Object> row(Object... cells) {
        return List.of(cells);
    }

    public static String hex(int number) {
        return "0x" + Integer.toHexString(number);
    }

    /** Formats a time in seconds, or {@link Time#NEVER} as a dash. */
    public static String time(long time) {
        return time == Time.NEVER ? "-" : String.format(Locale.ROOT, "%.6f", Time.toSeconds(time));
    }
}
