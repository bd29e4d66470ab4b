package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.MICROSECOND;

import io.rdmasim.api.AppContext;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** rstream: one test of a given size, or latency tests on one connection and then bandwidth tests on a second. */
public final class Rstream extends SocketTool {
    /** The sizes of a run without -S. */
    public static final List<Integer> USUAL_SIZES = List.of(1 << 6, 1 << 12, 1 << 16, 1 << 20);

    /** The sizes of a run with -S all. */
    public static final List<Integer> ALL_SIZES = IntStream.concat(
                    IntStream.of(1 << 6),
                    IntStream.rangeClosed(7, 22).flatMap(power -> IntStream.of(1 << power, 3 << (power - 1))))
            .boxed()
            .toList();

    private static final int SYNC_BYTES = 16;

    /** In each iteration {@code transfers} messages go one way, and then as many back. */
    public record Test(String name, int size, int transfers, int iterations) {}

    /** {@code runs} has the tests of each connection. */
    public record Settings(Link link, List<List<Test>> runs) {}

    private final List<List<Test>> runs;

    public Rstream(AppContext process, Settings settings, Pairing pairing) {
        super(process, settings.link, pairing);
        runs = settings.runs;
    }

    /** Returns the latency tests and then the bandwidth tests. No test has more than {@code most} messages each way. */
    public static List<List<Test>> latencyThenBandwidth(List<Integer> sizes, int most) {
        return List.of(
                sizes.stream()
                        .map(size -> new Test(label(size, "_lat"), size, 1, Math.min(most, usualCount(size))))
                        .toList(),
                sizes.stream()
                        .map(size -> new Test(label(size, "_bw"), size, Math.min(most, usualCount(size)), 1))
                        .toList());
    }

    @Override
    int connections() {
        return runs.size();
    }

    @Override
    void runSide(BlockingSocket peer, boolean isClient, int index, Runnable then) {
        if (index == 0) {
            process.print("name      bytes   xfers   iters   total       time     Gb/sec    usec/xfer");
        }
        List<Test> tests = runs.get(index);
        repeat(
                0,
                tests.size(),
                (number, next) ->
                        exchange(peer, isClient, SYNC_BYTES, 1, () -> measure(peer, isClient, tests.get(number), next)),
                then);
    }

    @Override
    void printFailure(boolean connecting, String cause) {
        process.print((connecting ? "rconnect: " : "rrecv: ") + cause);
    }

    private void measure(BlockingSocket peer, boolean isClient, Test test, Runnable then) {
        long began = process.now();
        repeat(0, test.iterations, (unused, next) -> exchange(peer, isClient, test.size, test.transfers, next), () -> {
            long messages = 2L * test.iterations * test.transfers;
            double micros = (process.now() - began) / (double) MICROSECOND;
            process.print(String.format(
                    Locale.ROOT,
                    "%-10s%-8s%-8s%-8s%-8s%8.2fs%10.2f%11.2f",
                    test.name,
                    size(test.size),
                    count(test.transfers),
                    count(test.iterations),
                    size(messages * test.size),
                    micros / 1e6,
                    messages * test.size * 8 / (1000 * micros),
                    micros / messages));
            if (isClient) {
                process.report().operation(began, messages * test.size);
            }
            then.run();
        });
    }

    private void exchange(BlockingSocket peer, boolean isClient, int size, int count, Runnable then) {
        repeat(
                0,
                count,
                (serial, next) -> transfer(peer, isClient, size, serial, next),
                () -> repeat(0, count, (serial, next) -> transfer(peer, !isClient, size, serial, next), then));
    }

    private static int usualCount(int size) {
        return size >= 1 << 20 ? 100 : size >= 1 << 16 ? 1000 : size >= 1 << 10 ? 10_000 : 100_000;
    }

    private static String label(int bytes, String suffix) {
        return size(bytes) + suffix;
    }

    /** Formats a size in powers of 1,024, with one decimal if the number is below 10. */
    private static String size(long bytes) {
        int power = Math.min(3, (63 - Long.numberOfLeadingZeros(bytes)) / 10);
        long whole = bytes >> (10 * power);
        long tenths = whole < 10 ? ((bytes * 10) >> (10 * power)) % 10 : 0;
        return whole
                + (tenths == 0 ? "" : "." + tenths)
                + List.of("", "k", "m", "g").get(power);
    }

    private static String count(int number) {
        return number >= 1_000_000
                ? number / 1_000_000 + "m"
                : number >= 1000 ? number / 1000 + "k" : String.valueOf(number);
    }
}
