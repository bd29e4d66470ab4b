package io.rdmasim.runner.cli;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.bus.Deadline;
import io.rdmasim.formats.Units;
import io.rdmasim.formats.run.Pacer;
import io.rdmasim.formats.run.PcapWriter;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.run.TimelineWriter;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.observe.Observation;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Takes a run's observations to its files, and shows its progress. */
final class RunOutput implements RunListener, Closeable {
    private final long duration;
    private final Pacer pacer;
    private final @Nullable PcapWriter pcap;
    private final TimelineWriter timeline;
    private final AppOutput printed;
    /** On a terminal the line is rewritten in place; a log gets fewer lines. */
    private final boolean terminal = Boolean.getBoolean("rdmasim.terminal");

    private Deadline nextLine = new Deadline(Duration.ofMillis(500));
    private boolean lineShown;

    RunOutput(ScenarioFile file, RunFolder folder, @Nullable Path pcapFile, Pacer pacer) {
        this.pacer = pacer;
        duration = file.scenario().duration();
        pcap = pcapFile == null
                ? null
                : Arguments.pcap(pcapFile, file.scenario().fabric());
        timeline = folder.begin(file);
        printed = new AppOutput(
                folder.path().resolve(RunFolder.OUTPUT_FILE), file.scenario().topology());
    }

    @Override
    public void observed(Observation observation) {
        try {
            if (observation instanceof Observation.Occurrence event) {
                timeline.write(event);
                if (event.type().name().equals(Observation.Occurrence.PRINT)) {
                    printed.write(event);
                }
            } else {
                requireNonNull(pcap).write((Observation.Capture) observation);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void reached(long time) {
        for (Duration wait = pacer.waitFor(time); !wait.isZero(); wait = pacer.waitFor(time)) {
            LockSupport.parkNanos(wait.toNanos());
        }
        if (nextLine.hasPassed()) {
            String line = String.format(
                    Locale.ROOT,
                    "simulated %.4f s of %s (%.0f%%)",
                    Time.toSeconds(time),
                    Units.formatTime(duration),
                    100.0 * time / duration);
            System.err.print(terminal ? "\r" + line : line + "\n");
            lineShown = true;
            nextLine = new Deadline(Duration.ofMillis(terminal ? 200 : 5000));
        }
    }

    @Override
    public void close() throws IOException {
        if (terminal && lineShown) {
            System.err.print("\r\033[K");
        }
        try (timeline;
                printed) {
            if (pcap != null) {
                pcap.close();
            }
        }
    }
}
