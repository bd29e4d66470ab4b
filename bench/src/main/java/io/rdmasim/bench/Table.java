package io.rdmasim.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Prints results as Markdown. Each row is compared with the row that its piece of work began with. */
final class Table {
    /** A measurement, and how many units of work it did. */
    record Row(String label, Usage usage, double units) {}

    /** Measures one row. */
    interface Contender {
        Row run() throws IOException, InterruptedException;
    }

    private Table() {}

    /** The contenders take turns, so that a busy spell hits all. Prints and returns each one's median by CPU time. */
    static List<Row> compare(String work, int repeats, Contender... contenders)
            throws IOException, InterruptedException {
        List<List<Row>> runs = Stream.<List<Row>>generate(ArrayList::new)
                .limit(contenders.length)
                .toList();
        for (int turn = 0; turn < repeats * contenders.length; turn++) {
            runs.get(turn % contenders.length).add(contenders[turn % contenders.length].run());
        }
        List<Row> medians = runs.stream()
                .map(rows -> rows.stream()
                        .sorted(Comparator.comparingDouble(row -> row.usage.cpu()))
                        .toList()
                        .get(repeats / 2))
                .toList();
        System.out.printf(
                "%n| %s | Units | CPU s | Wall s | MiB | Units per CPU s | per wall s | Memory |%n|---|--:|--:|--:|--:|--:|--:|--:|%n",
                work);
        medians.forEach(row -> print(row, medians.get(0)));
        return medians;
    }

    private static void print(Row row, Row peer) {
        double work = row.units / peer.units;
        String line = String.format(
                Locale.ROOT,
                "| %s | %,.0f | %.1f | %.2f | %,d | %.2fx | %.2fx | %.2fx |%n",
                row.label,
                row.units,
                row.usage.cpu(),
                row.usage.wall(),
                row.usage.peakMib(),
                work * peer.usage.cpu() / row.usage.cpu(),
                work * peer.usage.wall() / row.usage.wall(),
                (double) row.usage.peakMib() / peer.usage.peakMib());
        System.out.print(line.replaceAll("NaNx?", ""));
    }
}
