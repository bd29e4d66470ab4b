package io.rdmasim.formats;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;

/** CSV for spreadsheets and scripts to read, as RFC 4180 defines it. */
public final class Csv {
    /** A spreadsheet would run such a cell as a formula. Apostrophes in front count too, so that adding one can be undone. */
    private static final Pattern FORMULA = Pattern.compile("(?s)'*(?:[=+@\\t\\r]|-(?![\\d.]+(?:E-?\\d+)?$)).*");

    private Csv() {}

    /** Writes a row whose cells may hold any text. */
    public static void writeRow(Writer out, List<String> cells) throws IOException {
        writeNumbers(
                out,
                cells.stream()
                        .map(cell -> FORMULA.matcher(cell).matches() ? "'" + cell : cell)
                        .map(StringEscapeUtils::escapeCsv)
                        .toList());
    }

    /** Returns a cell without the apostrophe by which {@link #writeRow} kept it from being a formula. */
    public static String unguarded(String cell) {
        return cell.startsWith("'") && FORMULA.matcher(cell).matches() ? cell.substring(1) : cell;
    }

    /** Writes a row whose cells need no escaping. */
    public static void writeNumbers(Writer out, List<String> cells) throws IOException {
        out.write(String.join(",", cells));
        out.write("\r\n");
    }
}
