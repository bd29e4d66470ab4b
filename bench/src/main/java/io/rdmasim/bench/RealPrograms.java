package io.rdmasim.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Measures runs of real programs: how many of their system calls are served, and what each process holds. */
final class RealPrograms {
    private static final Pattern PROPORTIONAL_SIZE = Pattern.compile("(?m)^Pss:\\s*(\\d+) kB");

    /** The processes of one program at one moment. A page that several share counts for each by its share. */
    private record Sample(long processes, long kib) {}

    private RealPrograms() {}

    static void measure(Product product) throws IOException, InterruptedException {
        System.out.printf(
                "%n| Real programs | Started | Calls | Wall s | Calls per wall s | Most at once | KiB each | JVM MiB |%n"
                        + "|---|--:|--:|--:|--:|--:|--:|--:|%n");
        row("a server's restart, 1 thread", product, "rping-storm", "1");
        row("a server's restart, 2 threads", product, "rping-storm", "2");
        row("a sleeping hour", product, "rping-idle", "1");
    }

    private static void row(String label, Product product, String scenario, String threads)
            throws IOException, InterruptedException {
        AtomicReference<Sample> fullest = new AtomicReference<>(new Sample(0, 0));
        ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
        Product.Run run;
        try {
            Future<?> unused = sampler.scheduleWithFixedDelay(
                    () -> fullest.accumulateAndGet(
                            sample(), (most, next) -> next.processes >= most.processes ? next : most),
                    0,
                    1,
                    TimeUnit.SECONDS);
            run = product.run("bench/scenarios/" + scenario + ".yaml", "--allow-programs", "--threads", threads);
        } finally {
            sampler.shutdownNow();
        }
        Sample sample = requireNonNull(fullest.get());
        double calls = run.metric("programs.calls");
        System.out.printf(
                Locale.ROOT,
                "| %s | %,.0f | %,.0f | %.1f | %,.0f | %,d | %,d | %,d |%n",
                label,
                run.metric("apps.server.started") + run.metric("apps.client.started"),
                calls,
                run.usage().wall(),
                calls / run.usage().wall(),
                sample.processes,
                sample.kib / Math.max(1, sample.processes),
                run.usage().peakMib());
    }

    private static Sample sample() {
        LongSummaryStatistics sizes = ProcessHandle.current()
                .descendants()
                .filter(process -> process.info().command().orElse("").endsWith("/rping"))
                .mapToLong(RealPrograms::kibOf)
                .filter(kib -> kib > 0)
                .summaryStatistics();
        return new Sample(sizes.getCount(), sizes.getSum());
    }

    /** 0 for a process that has just ended. */
    private static long kibOf(ProcessHandle process) {
        try {
            Matcher size = PROPORTIONAL_SIZE.matcher(
                    Files.readString(Path.of("/proc", Long.toString(process.pid()), "smaps_rollup")));
            return size.find() ? Long.parseLong(size.group(1)) : 0;
        } catch (IOException ended) {
            return 0;
        }
    }
}
