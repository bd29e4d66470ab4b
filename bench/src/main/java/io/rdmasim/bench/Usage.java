package io.rdmasim.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What whole processes took, their start included. It is read from Linux's /proc. */
record Usage(double cpu, double wall, long peakMib) {
    private static final Pattern HIGH_WATER_MARK = Pattern.compile("VmHWM:\\s*(\\d+) kB");
    private static final double TICKS_PER_SECOND = 100;

    /** Runs a command, which must succeed. {@code helpers} are processes that work for it and outlive it. */
    static Usage of(ProcessBuilder command, Path log, List<ProcessHandle> helpers)
            throws IOException, InterruptedException {
        double cpuBefore = cpuSoFar(helpers);
        long startedAt = System.nanoTime();
        Process process =
                command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        long peak = 0;
        while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
            peak = Math.max(peak, peakMib(process.toHandle()));
        }
        double wall = (System.nanoTime() - startedAt) / 1e9;
        if (process.exitValue() != 0) {
            throw new IOException(String.join(" ", command.command()) + " failed:\n" + Files.readString(log));
        }
        return new Usage(
                cpuSoFar(helpers) - cpuBefore,
                wall,
                peak + helpers.stream().mapToLong(Usage::peakMib).sum());
    }

    static double cpu(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    /** Of the helpers, and of all children that have ended. */
    private static double cpuSoFar(List<ProcessHandle> helpers) throws IOException {
        String[] fields = Files.readString(Path.of("/proc/self/stat"))
                .replaceFirst(".*\\) ", "")
                .split(" ", -1);
        long childrenTicks = Long.parseLong(fields[13]) + Long.parseLong(fields[14]);
        return childrenTicks / TICKS_PER_SECOND
                + helpers.stream().mapToDouble(Usage::cpu).sum();
    }

    /** 0 for a process that has just ended. */
    private static long peakMib(ProcessHandle process) {
        try {
            Matcher match =
                    HIGH_WATER_MARK.matcher(Files.readString(Path.of("/proc", Long.toString(process.pid()), "status")));
            return match.find() ? Long.parseLong(match.group(1)) / 1024 : 0;
        } catch (IOException ended) {
            return 0;
        }
    }
}
