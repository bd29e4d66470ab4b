package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.MICROSECOND;

import io.rdmasim.api.AppContext;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * NetPIPE: messages of growing sizes go back and forth, and the client prints the bandwidth and latency of each size.
 */
public final class NetPipe extends SocketTool {
    private static final int SYNC_BYTES = 6;
    private static final int PERTURBATION = 3;

    /** {@code repeats} is the number of round trips for each size. */
    public record Settings(Link link, int minSize, int maxSize, int repeats) {}

    private final int repeats;
    private final List<Integer> sizes;

    public NetPipe(AppContext process, Settings settings, Pairing pairing) {
        super(process, settings.link, pairing);
        repeats = settings.repeats;
        sizes = sizes(settings.minSize, settings.maxSize);
    }

    /**
     * Returns the message sizes: the powers of two and the sizes halfway between, each also three bytes shorter and
     * longer.
     */
    private static List<Integer> sizes(int least, int most) {
        List<Integer> bases = IntStream.range(0, 30)
                .flatMap(power -> IntStream.of(1 << power, 3 << power >> 1))
                .distinct()
                .filter(size -> size >= least && size <= most)
                .boxed()
                .toList();
        return (bases.isEmpty() ? List.of(least) : bases)
                .stream()
                        .flatMap(size ->
                                size < 16 ? Stream.of(size) : Stream.of(size - PERTURBATION, size, size + PERTURBATION))
                        .toList();
    }

    @Override
    int connections() {
        return 1;
    }

    @Override
    void runSide(BlockingSocket peer, boolean isClient, int index, Runnable then) {
        repeat(
                0,
                sizes.size(),
                (step, next) -> roundTrip(peer, isClient, SYNC_BYTES, step, () -> measure(peer, isClient, step, next)),
                then);
    }

    @Override
    void printFailure(boolean connecting, String cause) {
        process.print((connecting ? "Client: Cannot Connect! " : "NetPIPE: ") + cause);
    }

    private void measure(BlockingSocket peer, boolean isClient, int step, Runnable then) {
        int size = sizes.get(step);
        long began = process.now();
        repeat(
                0,
                repeats,
                (serial, next) -> {
                    long sentAt = process.now();
                    roundTrip(peer, isClient, size, serial, () -> {
                        if (isClient) {
                            process.report().operation(sentAt, 2L * size);
                        }
                        next.run();
                    });
                },
                () -> {
                    if (isClient) {
                        double micros = (process.now() - began) / (2.0 * repeats * MICROSECOND);
                        // NetPIPE counts a megabit as 2^20 bits.
                        process.print(String.format(
                                Locale.ROOT,
                                "%3d: %7d bytes %6d times --> %8.2f Mbps in %10.2f usec",
                                step,
                                size,
                                repeats,
                                size * 8e6 / micros / (1 << 20),
                                micros));
                    }
                    then.run();
                });
    }

    private void roundTrip(BlockingSocket peer, boolean isClient, int size, int serial, Runnable then) {
        transfer(peer, isClient, size, serial, () -> transfer(peer, !isClient, size, serial, then));
    }
}
