package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Activity;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SocketListener;
import io.rdmasim.api.SocketOptions;
import io.rdmasim.api.Sockets;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A benchmark of one client and one server, which go through the same steps over one connection after another. */
public abstract class SocketTool implements App {
    /** How the two sides connect. {@code backoff} applies when a connect fails. */
    public record Link(Sockets.Protocol protocol, int port, SocketOptions options, boolean async, Backoff backoff) {}

    final AppContext process;

    private final Link link;
    private final Pairing pairing;
    private @Nullable SocketListener listener;
    private int accepted;

    /** The client's activity, or null on a host that only serves. */
    private @Nullable Activity job;

    SocketTool(AppContext process, Link link, Pairing pairing) {
        this.process = process;
        this.link = link;
        this.pairing = pairing;
    }

    /** Returns how many connections a run uses. */
    abstract int connections();

    /** Runs one side's part on connection number {@code index}. */
    abstract void runSide(BlockingSocket peer, boolean isClient, int index, Runnable then);

    abstract void printFailure(boolean connecting, String cause);

    @Override
    public final void start() {
        if (pairing.listens()) {
            try {
                listener = process.sockets(link.protocol).listen(link.port, 0, link.options, this::accept);
            } catch (RdmaException taken) {
                printFailure(true, taken.errno().description());
                process.report().callFailed(taken);
                process.report().error();
            }
        }
        if (pairing.server() != null) {
            job = process.report().beginJob();
            connect(pairing.server(), 0, new Retries());
        }
    }

    /** Returns a message whose bytes show where in the stream they belong. */
    static byte[] message(int length, int serial) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) (serial + i + (i >> 8) * 7 + (i >> 16));
        }
        return bytes;
    }

    /** Sends or receives message number {@code serial}, and checks it. */
    final void transfer(BlockingSocket peer, boolean sends, int length, int serial, Runnable then) {
        if (sends) {
            peer.write(message(length, serial), then);
        } else {
            peer.read(length, bytes -> {
                process.report().checked(length, Arrays.equals(bytes, message(length, serial)));
                then.run();
            });
        }
    }

    /** Runs a step for each number from {@code from} up to {@code count}, each when the one before has ended. */
    static void repeat(int from, int count, BiConsumer<Integer, Runnable> step, Runnable then) {
        if (from == count) {
            then.run();
        } else {
            step.accept(from, () -> repeat(from + 1, count, step, then));
        }
    }

    private void connect(String server, int index, Retries retries) {
        boolean[] connected = {false};
        BlockingSocket peer = new BlockingSocket(process, link.async, (broken, error) -> {
            if (connected[0]
                    || !retries.schedule(
                            process.newTimer(() -> connect(server, index, retries)), link.backoff, process.random())) {
                requireNonNull(job).end();
                giveUp(broken, !connected[0], error);
            }
        });
        peer.connect(process.sockets(link.protocol), server, link.port, link.options, () -> {
            connected[0] = true;
            peer.reportWaitsTo(requireNonNull(job));
            retries.reset();
            runSide(
                    peer,
                    true,
                    index,
                    () -> peer.close(() -> {
                        if (index + 1 < connections()) {
                            connect(server, index + 1, retries);
                        } else {
                            requireNonNull(job).end();
                        }
                    }));
        });
    }

    private void accept() {
        BlockingSocket peer = new BlockingSocket(process, link.async, (broken, error) -> giveUp(broken, false, error));
        if (peer.accept(requireNonNull(listener))) {
            runSide(peer, false, accepted++ % connections(), () -> peer.close(() -> {}));
        }
    }

    private void giveUp(BlockingSocket broken, boolean connecting, @Nullable Errno error) {
        printFailure(connecting, (error == null ? Errno.ECONNRESET : error).description());
        broken.countError(error, !connecting);
    }
}
