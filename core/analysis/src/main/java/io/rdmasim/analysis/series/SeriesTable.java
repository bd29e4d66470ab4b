package io.rdmasim.analysis.series;

import io.rdmasim.api.Time;
import io.rdmasim.sim.observe.Resolution;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A run's series as a table. A long table leaves out the inner rows of each stretch in which nothing happens, so that its
 * size follows what happened and not how long the run was. The table is valid until its {@link RunSeries} is given more.
 */
public final class SeriesTable {
    private static final String TIME = "time_s";
    private static final int PICOSECOND_DIGITS = 12;
    private static final MathContext RATE_DIGITS = new MathContext(12);

    private final List<Column> columns;
    private final long width;
    private final long until;

    /** This row of the grid is the first after all that was recorded. It stands for every later row too. */
    private final int blank;

    /** The numbers of the rows that are shown. */
    private final long[] rows;

    SeriesTable(List<Column> columns, Grid grid, long until) {
        this.columns = columns;
        this.until = until;
        width = grid.width();
        blank = grid.used();
        long count = until == 0 ? 0 : (until - 1) / width + 1;
        rows = count <= Resolution.USUAL_INTERVALS ? LongStream.range(0, count).toArray() : activeRows(count);
    }

    public List<String> header() {
        return Stream.concat(Stream.of(TIME), columns.stream().map(Column::name))
                .toList();
    }

    public int size() {
        return rows.length;
    }

    /** Returns a row's cells as plain decimal numbers, which are the same on every machine. */
    public List<String> row(int index) {
        long start = rows[index] * width;
        List<String> cells = new ArrayList<>(columns.size() + 1);
        cells.add(plain(seconds(start)));
        for (Column column : columns) {
            long value = value(column, index);
            cells.add(
                    value == 0
                            ? "0"
                            : switch (column.unit()) {
                                case COUNT, LEVEL -> Long.toString(value);
                                case TIME -> plain(seconds(value));
                                case RATE ->
                                    plain(BigDecimal.valueOf(value)
                                            .divide(seconds(Math.min(width, until - start)), RATE_DIGITS));
                            });
        }
        return cells;
    }

    /** Returns the table by columns. It has no rates, because whoever draws it merges rows and works them out again. */
    Map<String, Object> json() {
        Map<String, Object> values = new LinkedHashMap<>();
        for (Column column : columns) {
            if (column.unit() != Column.Unit.RATE) {
                LongStream cells = IntStream.range(0, rows.length).mapToLong(index -> value(column, index));
                values.put(
                        column.name(),
                        column.unit() == Column.Unit.TIME
                                ? cells.mapToDouble(Time::toSeconds).toArray()
                                : cells.toArray());
            }
        }
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("step_s", Time.toSeconds(width));
        json.put("until_s", Time.toSeconds(until));
        json.put(
                TIME,
                LongStream.of(rows)
                        .mapToDouble(row -> Time.toSeconds(row * width))
                        .toArray());
        json.put("columns", values);
        return json;
    }

    private long value(Column column, int index) {
        return column.values().applyAsLong((int) Math.min(rows[index], blank));
    }

    /** Returns the first and the last of {@code count} rows, and those in which or beside which something happens. */
    private long[] activeRows(long count) {
        LongStream.Builder kept = LongStream.builder().add(0);
        int last = (int) Math.min(count - 2, blank);
        boolean before = isIdle(0);
        boolean here = isIdle(1);
        for (int row = 1; row <= last; row++) {
            boolean after = row >= blank || isIdle(row + 1);
            if (!(before && here && after)) {
                kept.add(row);
            }
            before = here;
            here = after;
        }
        return kept.add(count - 1).build().toArray();
    }

    private boolean isIdle(int row) {
        for (Column column : columns) {
            IntToLongFunction values = column.values();
            long resting = column.unit() == Column.Unit.LEVEL ? values.applyAsLong(Math.max(0, row - 1)) : 0;
            if (values.applyAsLong(row) != resting) {
                return false;
            }
        }
        return true;
    }

    private static BigDecimal seconds(long time) {
        return BigDecimal.valueOf(time, PICOSECOND_DIGITS);
    }

    private static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }
}
