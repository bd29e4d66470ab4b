package io.rdmasim.runner.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.fabric.Topology;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Collects what the apps print. It goes to a file, and also to standard output if it is short. */
final class AppOutput implements Closeable {
    private static final int SHOWN_LINES = 60;

    private final Path file;
    private final Topology topology;
    private final List<String> shown = new ArrayList<>();
    private @Nullable Writer out;
    private long lines;

    AppOutput(Path file, Topology topology) {
        this.file = file;
        this.topology = topology;
    }

    void write(AppEvent.Print event) throws IOException {
        if (out == null) {
            // Unlike Files.newBufferedWriter, this replaces a character that it cannot encode.
            out = new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), UTF_8));
        }
        for (String text : event.text().split("\\R", -1)) {
            String line = topology.machineName(event.node()) + ": " + text;
            out.write(line + "\n");
            if (lines++ < SHOWN_LINES) {
                shown.add(line);
            }
        }
    }

    /** Prints all the lines, or only their number. Hosts' lines are interleaved, so the first few would say little. */
    @Override
    public void close() throws IOException {
        if (out == null) {
            return;
        }
        out.close();
        if (lines <= SHOWN_LINES) {
            shown.forEach(System.out::println);
        } else {
            System.out.printf(Locale.ROOT, "%-12s %,d lines in %s%n", "output", lines, file);
        }
    }
}
