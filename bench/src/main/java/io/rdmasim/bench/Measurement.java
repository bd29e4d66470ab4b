package io.rdmasim.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.RunFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run of a command: its wall time with the JVM's start, the peak resident memory of all involved, and its summary. */
record Measurement(double seconds, long peakKib, JsonNode summary) {
    private static final Pattern HIGH_WATER_MARK = Pattern.compile("VmHWM:\\s*(\\d+) kB");

    /** A run whose expectations fail is no measurement. */
    static Measurement take(List<String> command, Path out, List<Long> services)
            throws IOException, InterruptedException {
        Path log = out.resolve("output.log");
        long startedAt = System.nanoTime();
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        long peak = 0;
        while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
            peak = Math.max(peak, peakKib(process.pid()));
        }
        double seconds = (System.nanoTime() - startedAt) / 1e9;
        if (process.exitValue() != 0) {
            throw new IOException(String.join(" ", command) + " failed:\n" + Files.readString(log));
        }
        return new Measurement(
                seconds,
                peak + services.stream().mapToLong(Measurement::peakKib).sum(),
                Json.read(out.resolve(RunFolder.SUMMARY_FILE)));
    }

    static Measurement median(List<Measurement> runs) {
        return runs.stream()
                .sorted(Comparator.comparingDouble(Measurement::seconds))
                .toList()
                .get(runs.size() / 2);
    }

    double metric(String name) {
        return summary.path("metrics").required(name).asDouble();
    }

    /** From Linux's /proc; 0 for a process that has just ended. */
    private static long peakKib(long pid) {
        try {
            Matcher match = HIGH_WATER_MARK.matcher(Files.readString(Path.of("/proc", Long.toString(pid), "status")));
            return match.find() ? Long.parseLong(match.group(1)) : 0;
        } catch (IOException ended) {
            return 0;
        }
    }
}
