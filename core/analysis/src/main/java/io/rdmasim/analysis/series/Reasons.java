package io.rdmasim.analysis.series;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The series of something that is counted in all and by its reason, such as drops. */
final class Reasons<R> {
    private final String name;
    private final Function<R, String> nameOfReason;
    private final Grid grid;
    private final Grid.Track total;
    private final Map<R, Grid.Track> byReason = new HashMap<>();

    Reasons(String name, Function<R, String> nameOfReason, Grid grid) {
        this.name = name;
        this.nameOfReason = nameOfReason;
        this.grid = grid;
        total = grid.track(Grid.Merge.SUM);
    }

    void count(long time, R reason) {
        total.record(time, 1);
        byReason.computeIfAbsent(reason, unused -> grid.track(Grid.Merge.SUM)).record(time, 1);
    }

    /** Returns the column of the total, and one for each reason that has occurred. */
    List<Column> columns() {
        List<Column> columns = new ArrayList<>(List.of(new Column(name, Column.Unit.COUNT, total::get)));
        byReason.forEach(
                (reason, track) -> columns.add(new Column(nameOfReason.apply(reason), Column.Unit.COUNT, track::get)));
        columns.sort(Comparator.comparing(Column::name));
        return columns;
    }
}
