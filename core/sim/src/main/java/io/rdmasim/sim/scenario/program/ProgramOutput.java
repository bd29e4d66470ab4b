package io.rdmasim.sim.scenario.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Cuts a program's standard output and standard error into lines, and drops what is beyond the limits. */
final class ProgramOutput {
    static final int MAX_LINES = 100_000;
    static final int MAX_BYTES = 16 << 20;

    /** A longer line is printed in pieces. */
    static final int MAX_LINE_BYTES = 16 << 10;

    /** How much of its last line on standard error goes into the event of a program's exit. */
    private static final int QUOTED_CHARACTERS = 200;

    private static final int STANDARD_ERROR = 2;

    private final Consumer<String> printer;
    private final Line out = new Line();
    private final Line error = new Line();
    private String lastError = "";
    private long lines;
    private long bytes;
    private boolean full;

    ProgramOutput(Consumer<String> printer) {
        this.printer = printer;
    }

    void write(int stream, byte[] written) {
        Line line = stream == STANDARD_ERROR ? error : out;
        for (byte next : written) {
            if (next == '\n') {
                end(line);
            } else {
                if (line.isFullBefore(next)) {
                    end(line);
                }
                line.add(next);
            }
        }
    }

    /** Prints the lines that have no line feed yet. */
    void flush() {
        for (Line line : List.of(out, error)) {
            if (line.length > 0) {
                end(line);
            }
        }
    }

    /** Returns the last line on standard error that was not blank, and forgets it. */
    String takeLastError() {
        String taken = lastError
                .codePoints()
                .limit(QUOTED_CHARACTERS)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
        lastError = "";
        return taken;
    }

    @SuppressWarnings("ReferenceEquality") // There are only the two lines.
    private void end(Line line) {
        bytes += line.length;
        String text = line.take();
        if (line == error && !text.isBlank()) {
            lastError = text.strip();
        }
        if (++lines <= MAX_LINES && bytes <= MAX_BYTES) {
            printer.accept(text);
        } else if (!full) {
            full = true;
            printer.accept(String.format(
                    Locale.ROOT,
                    "[rdmasim: the rest of this program's output is dropped; the limit is %,d lines or %d MiB]",
                    MAX_LINES,
                    MAX_BYTES >> 20));
        }
    }

    /** The bytes of a line that is still being written. */
    private static final class Line {
        /** The most bytes that follow the first one of a character in UTF-8. */
        private static final int MAX_CONTINUATION = 3;

        private byte[] content = new byte[64];
        private int length;

        /** A piece does not end inside a character. */
        boolean isFullBefore(byte next) {
            boolean continues = (next & 0xc0) == 0x80;
            return length >= MAX_LINE_BYTES + (continues ? MAX_CONTINUATION : 0);
        }

        void add(byte next) {
            if (length == content.length) {
                content = Arrays.copyOf(content, 2 * length);
            }
            content[length++] = next;
        }

        String take() {
            int end = length > 0 && content[length - 1] == '\r' ? length - 1 : length;
            length = 0;
            return new String(content, 0, end, UTF_8);
        }
    }
}
