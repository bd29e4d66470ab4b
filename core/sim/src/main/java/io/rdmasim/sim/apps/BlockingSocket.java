package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Activity;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SocketHandler;
import io.rdmasim.api.SocketListener;
import io.rdmasim.api.SocketOptions;
import io.rdmasim.api.Sockets;
import io.rdmasim.api.StreamSocket;
import io.rdmasim.api.WantedConnection.Ending;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A socket for an app that is written as a series of blocking steps. Each step runs once the CPU time of the step
 * before has passed.
 */
final class BlockingSocket implements SocketHandler {
    private final AppContext process;
    private final boolean async;
    private final BiConsumer<BlockingSocket, @Nullable Errno> broken;
    private @Nullable StreamSocket socket;
    private @Nullable Runnable blocked;
    private Runnable whenConnected = () -> {};
    private Runnable whenClosed = () -> {};
    private @Nullable Activity activity;
    private boolean blockedWriting;
    private boolean over;

    /**
     * Creates a socket. {@code broken} receives this socket with its error, or with null if the stream ended in the middle of a read. The
     * socket is closed by then.
     */
    BlockingSocket(AppContext process, boolean async, BiConsumer<BlockingSocket, @Nullable Errno> broken) {
        this.process = process;
        this.async = async;
        this.broken = broken;
    }

    void connect(Sockets sockets, String host, int port, SocketOptions options, Runnable then) {
        whenConnected = then;
        orBreak(() -> socket = sockets.connect(host, port, options, this));
    }

    /** Accepts a connection, and returns whether one was waiting. */
    boolean accept(SocketListener listener) {
        socket = listener.accept(this);
        return socket != null;
    }

    /** From now on each read and write counts as an operation that the activity waits for. */
    void reportWaitsTo(Activity waiting) {
        activity = waiting;
    }

    /** Returns the ending that a socket's error stands for, or the end of its stream if {@code error} is null. */
    static Ending endingOf(@Nullable Errno error, boolean wasUp) {
        return switch (error == null ? Errno.EPIPE : error) {
            case EPIPE, ECONNRESET -> Ending.DISCONNECTED;
            case ECONNREFUSED -> Ending.REJECTED;
            case EHOSTUNREACH -> Ending.ADDR_ERROR;
            case ENETUNREACH -> Ending.ROUTE_ERROR;
            case ETIMEDOUT -> wasUp ? Ending.COMPLETION_ERROR : Ending.UNREACHABLE;
            case ENODEV -> Ending.DEVICE_REMOVAL;
            case ENETRESET -> Ending.ADDR_CHANGE;
            default -> Ending.CALL_FAILED;
        };
    }

    boolean isOver() {
        return over;
    }

    boolean hasSocket() {
        return socket != null;
    }

    StreamSocket socket() {
        return requireNonNull(socket);
    }

    void write(byte[] bytes, Runnable then) {
        beginWait();
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        if (async) {
            orBreak(() -> socket().sendAsync(buffer, unused -> next(then)));
        } else {
            attempt(buffer, true, then);
        }
    }

    void read(int length, Consumer<byte[]> then) {
        beginWait();
        ByteBuffer buffer = ByteBuffer.allocate(length);
        Runnable deliver = () -> then.accept(buffer.array());
        if (async) {
            readAsync(buffer, deliver);
        } else {
            attempt(buffer, false, deliver);
        }
    }

    void close(Runnable then) {
        over = true;
        whenClosed = then;
        socket().close();
    }

    /** Counts the error that has broken the socket as one of the app's. */
    void countError(@Nullable Errno error, boolean wasUp) {
        if (socket == null) {
            process.report().error();
        } else {
            process.report().error(endingOf(error, wasUp), socket);
        }
    }

    void abort() {
        over = true;
        socket().abort();
    }

    @Override
    public void connected(StreamSocket ready) {
        whenConnected.run();
    }

    @Override
    public void readable(StreamSocket ready) {
        resume(false);
    }

    @Override
    public void writable(StreamSocket ready) {
        resume(true);
    }

    @Override
    public void failed(StreamSocket failed, Errno error) {
        end(error);
    }

    @Override
    public void closed(StreamSocket gone) {
        whenClosed.run();
    }

    private void beginWait() {
        if (activity != null) {
            activity.waitsSince(process.now());
        }
    }

    private void resume(boolean writing) {
        Runnable step = blocked;
        if (step != null && writing == blockedWriting) {
            blocked = null;
            step.run();
        }
    }

    private void attempt(ByteBuffer buffer, boolean writing, Runnable then) {
        orBreak(() -> {
            if ((writing ? socket().send(buffer) : receiveAll(buffer)) < 0) {
                end(null);
            } else if (buffer.hasRemaining()) {
                blockedWriting = writing;
                blocked = () -> attempt(buffer, writing, then);
            } else {
                next(then);
            }
        });
    }

    private int receiveAll(ByteBuffer buffer) {
        int last;
        do {
            last = socket().receive(buffer);
        } while (last > 0 && buffer.hasRemaining());
        return last;
    }

    private void readAsync(ByteBuffer buffer, Runnable then) {
        orBreak(() -> socket().receiveAsync(buffer, bytes -> {
            if (bytes < 0) {
                end(null);
            } else if (buffer.hasRemaining()) {
                readAsync(buffer, then);
            } else {
                next(then);
            }
        }));
    }

    private void next(Runnable step) {
        process.busy(0, () -> {
            if (!over) {
                step.run();
            }
        });
    }

    private void orBreak(Runnable calls) {
        try {
            calls.run();
        } catch (RdmaException refused) {
            process.report().callFailed(refused);
            end(refused.errno());
        }
    }

    private void end(@Nullable Errno error) {
        if (!over) {
            over = true;
            if (socket != null) {
                socket.close();
            }
            broken.accept(this, error);
        }
    }
}
