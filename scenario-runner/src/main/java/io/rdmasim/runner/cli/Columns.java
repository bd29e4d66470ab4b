package io.rdmasim.runner.cli;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lines up the cells of a table. */
final class Columns {
    private Columns() {}

    static List<String> of(List<? extends List<?>> rows) {
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row -> Arrays.setAll(
                widths,
                column ->
                        Math.max(widths[column], String.valueOf(row.get(column)).length())));
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> ("%-" + (widths[column] + 2) + "s").formatted(row.get(column)))
                        .collect(Collectors.joining())
                        .stripTrailing())
                .toList();
    }
}
