package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EPIPE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.Signal;

/** A socket that carries a stream of bytes. It holds the rules of blocking and partial transfers that TCP and unix share. */
abstract class StreamSocket extends Socket {
    /** How many bytes a call has moved in its earlier attempts. */
    private static final class Progress {
        int bytes;
    }

    StreamSocket(NetNamespace net, Family family) {
        super(net, family, SOCK_STREAM);
    }

    /** Fails the call if the socket is in no state to receive. */
    abstract void checkCanReceive();

    /** Returns up to {@code limit} of the available bytes. */
    abstract byte[] peek(int limit);

    abstract void consume(int count);

    /** Tells whether nothing more will arrive. */
    abstract boolean inputEnded();

    /** Returns the errno that a receive at the end of the input fails with, or 0. */
    int takeErrorAtEnd() {
        return takeError();
    }

    /** Tells whether nothing more can be sent. */
    abstract boolean outputEnded();

    /** Returns the errno that a send after the end of the output fails with. */
    abstract int takeSendError();

    /** How many bytes {@link #enqueue} takes at present. */
    abstract int room();

    /** {@code urgent} marks the last of the bytes as out of band. */
    abstract void enqueue(byte[] bytes, boolean urgent);

    /** Tells whether a receive that already has bytes must return without more. */
    boolean atBoundary() {
        return false;
    }

    @Override
    int send(Call call, IoVector data, int flags, byte[] to) {
        Progress done = call.state(Progress.class, Progress::new);
        if (outputEnded()) {
            if (done.bytes > 0) {
                return done.bytes;
            }
            int errno = takeSendError();
            if (errno == EPIPE && (flags & MSG_NOSIGNAL) == 0) {
                call.raise(Signal.SIGPIPE);
            }
            throw error(errno);
        }
        int count = Math.min(room(), data.length() - done.bytes);
        if (count > 0) {
            enqueue(data.gather(done.bytes, count), (flags & MSG_OOB) != 0 && done.bytes + count == data.length());
            done.bytes += count;
        }
        if (done.bytes == data.length() || keepsPartial(call, done, flags, options.sendTimeout)) {
            return done.bytes;
        }
        throw block(call, flags, options.sendTimeout, () -> (poll() & POLLOUT) != 0 || outputEnded());
    }

    @Override
    Received receive(Call call, IoVector buffers, int flags) {
        checkCanReceive();
        Progress done = call.state(Progress.class, Progress::new);
        boolean peeking = (flags & MSG_PEEK) != 0;
        if (peeking) {
            done.bytes = 0;
        } else if (done.bytes > 0 && atBoundary()) {
            return new Received(done.bytes);
        }
        int count = buffers.scatter(done.bytes, peek(buffers.length() - done.bytes));
        done.bytes += count;
        if (!peeking) {
            consume(count);
        }
        boolean satisfied = done.bytes > 0 && ((flags & MSG_WAITALL) == 0 || inputEnded() || atBoundary());
        if (satisfied || done.bytes == buffers.length() || keepsPartial(call, done, flags, options.receiveTimeout)) {
            return new Received(done.bytes);
        }
        if (inputEnded()) {
            int errno = takeErrorAtEnd();
            require(errno == 0, errno);
            return new Received(0);
        }
        int seen = peeking ? count : 0;
        throw block(call, flags, options.receiveTimeout, () -> available() > seen || inputEnded());
    }

    /** A call that has moved bytes returns their count, where it would otherwise fail with EAGAIN or EINTR. */
    private boolean keepsPartial(Call call, Progress done, int flags, long timeout) {
        if (done.bytes == 0) {
            return false;
        }
        call.onInterrupt(() -> done.bytes);
        return !mayWait(call, flags, timeout);
    }
}
