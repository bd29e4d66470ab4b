package io.rdmasim.formats.run;

import io.rdmasim.analysis.series.SeriesTable;
import io.rdmasim.formats.Csv;
import java.io.IOException;
import java.io.Writer;

/** A run's {@code series.csv}. */
public final class SeriesFile {
    private SeriesFile() {}

    public static void write(Writer out, SeriesTable table) throws IOException {
        Csv.writeRow(out, table.header());
        for (int row = 0; row < table.size(); row++) {
            Csv.writeNumbers(out, table.row(row));
        }
    }
}
