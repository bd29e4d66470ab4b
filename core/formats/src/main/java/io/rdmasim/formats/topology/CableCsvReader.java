package io.rdmasim.formats.topology;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import io.rdmasim.formats.Spelling;
import io.rdmasim.sim.fabric.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a list of cables in CSV, such as an NDT file of UFM, or a spreadsheet with titles, notes and other columns. */
final class CableCsvReader {
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

    /** How far down the header may be. */
    private static final int MAX_TITLE_LINES = 100;

    private static final int MAX_HEADER_LENGTH = 10_000;
    /** What a spreadsheet saves for a formula that failed, such as {@code #N/A}, {@code #REF!} or {@code #NAME?}. */
    private static final Pattern FAILED_FORMULA = Pattern.compile("#(?:N/A|[A-Z/0]+[!?])");

    private static final Pattern COMMENT = Pattern.compile("\\s*(?!" + FAILED_FORMULA + ")#(?!\\d)");
    private static final Pattern NOT_IN_FABRIC =
            Pattern.compile("(?i)disabled|down|disconnected|mgmt|management|console|serial|power");

    private final char separator;
    private final Reading reading;
    private final CableList list;
    private final List<String> notInFabric = new ArrayList<>();
    private final List<String> halves = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private @Nullable CsvHeader header;
    private List<String> headings = List.of();

    private CableCsvReader(char separator, Reading reading) {
        this.separator = separator;
        this.reading = reading;
        list = new CableList(reading);
    }

    /** Returns the separator with which one of the first lines is a header, or empty if the text is no cable list. */
    static Optional<Character> separatorOf(List<String> lines) {
        return lines.stream()
                .limit(MAX_TITLE_LINES)
                .filter(line -> line.length() < MAX_HEADER_LENGTH)
                .flatMap(line -> SEPARATORS.stream()
                        .filter(separator -> CsvHeader.of(List.of(line.split(Pattern.quote(separator.toString()), -1)))
                                .isPresent()))
                .findFirst();
    }

    static Topology read(String text, char separator, Reading reading) {
        CableCsvReader reader = new CableCsvReader(separator, reading);
        int line = 1;
        try {
            for (CsvRecord row : CsvReader.builder()
                    .fieldSeparator(separator)
                    .allowExtraFields(true)
                    .allowMissingFields(true)
                    .trimWhitespacesAroundQuotes(true)
                    .ofCsvRecord(text)) {
                reader.read((int) row.getStartingLineNumber(), row.getFields());
                line = (int) row.getStartingLineNumber() + 1;
            }
        } catch (CsvParseException e) {
            throw reading.error(
                    line,
                    "a row from here on is not CSV: "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage());
        }
        reader.report("left out the cables that are disabled or carry no data", reader.notInFabric);
        reader.report("took the ports without a second end as uncabled", reader.halves);
        reader.report("passed over the rows that name no port and no second device", reader.notes);
        return reader.list.build();
    }

    private void read(int line, List<String> row) {
        // Lists that were joined into one file each bring their header, which shares some of its headings.
        if (header == null || row.stream().anyMatch(cell -> !cell.isBlank() && headings.contains(cell))) {
            Optional<CsvHeader> found = CsvHeader.of(row);
            if (found.isPresent() || header == null) {
                header = found.orElse(null);
                headings = row;
                return;
            }
        }
        requireClosedQuotes(line, row);
        if (!COMMENT.matcher(row.get(0)).lookingAt()) {
            readCable(line, row, header);
        }
    }

    private void readCable(int line, List<String> row, CsvHeader columns) {
        Map<Field, String> a = columns.end(0, row);
        Map<Field, String> b = columns.end(1, row);
        if (columns.states(row).anyMatch(NOT_IN_FABRIC.asMatchPredicate())) {
            notInFabric.add(String.valueOf(line));
            return;
        }
        columns.names(row).filter(FAILED_FORMULA.asMatchPredicate()).findFirst().ifPresent(cell -> {
            throw reading.error(line, "'" + cell + "' is a spreadsheet's error, not the name of a device or a port");
        });
        if (a.containsKey(Field.DEVICE) && b.containsKey(Field.DEVICE)) {
            if (Stream.of(a, b)
                    .allMatch(end ->
                            !end.containsKey(Field.PORT) && CableList.holdsPort(end.getOrDefault(Field.DEVICE, "")))) {
                CableList.splitPort(a);
                CableList.splitPort(b);
            }
            list.cable(
                    line,
                    a,
                    b,
                    Rates.rate(
                            CsvHeader.cell(row, columns.rate().column()),
                            columns.rate().unit(),
                            line,
                            reading),
                    Rates.latency(
                            CsvHeader.cell(row, columns.latency().column()),
                            columns.latency().unit(),
                            line,
                            reading));
        } else if (!a.isEmpty() || !b.isEmpty()) {
            readOneEnd(line, a.containsKey(Field.DEVICE) ? a : b, a.containsKey(Field.DEVICE) ? b : a);
        }
    }

    /** Reads a row that lists a spare port or a device without cables, or that is a note such as a total. */
    private void readOneEnd(int line, Map<Field, String> end, Map<Field, String> other) {
        boolean isTotal = !end.containsKey(Field.TYPE)
                && end.getOrDefault(Field.DEVICE, "").matches("(?i)(grand )?(total|sum)\\b.*");
        if (!isTotal && end.containsKey(Field.PORT) && other.containsKey(Field.PORT)) {
            throw reading.error(
                    line, "a port has no device; every row must name both, so fill in cells that were merged");
        }
        if (!end.containsKey(Field.DEVICE) || end.size() == 1 || isTotal) {
            notes.add(String.valueOf(line));
            return;
        }
        list.device(line, end);
        if (end.containsKey(Field.PORT)) {
            halves.add(String.valueOf(line));
        }
    }

    /** A quote that is never closed swallows the rows after it, which shows as a cell that holds whole rows. */
    private void requireClosedQuotes(int line, List<String> row) {
        if (row.stream()
                .flatMap(cell -> cell.lines().skip(1))
                .anyMatch(rest ->
                        rest.chars().filter(character -> character == separator).count() >= headings.size() - 1)) {
            throw reading.error(line, "a quote is never closed");
        }
    }

    private void report(String what, List<String> lines) {
        if (!lines.isEmpty()) {
            reading.assume("%s (line%s %s)".formatted(what, lines.size() == 1 ? "" : "s", Spelling.sample(lines)));
        }
    }
}
