package io.rdmasim.runner.cli;

import io.rdmasim.formats.Printable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lines up the cells of a table. */
final class Columns {
    private Columns() {}

    static List<String> of(List<? extends List<?>> cells) {
        List<List<String>> rows = cells.stream()
                .map(row -> row.stream()
                        .map(cell -> Printable.of(String.valueOf(cell)))
                        .toList())
                .toList();
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> ("%-" + (widths[column] + 2) + "s").formatted(row.get(column)))
                        .collect(Collectors.joining())
                        .stripTrailing())
                .toList();
    }
}
