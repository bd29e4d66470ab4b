package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOTCONN;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.FileType;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.OpenFile;
import java.util.function.BooleanSupplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A socket of any family. Addresses pass as the bytes of their {@code struct sockaddr}. */
abstract class Socket extends OpenFile {
    static final int SOCK_STREAM = 1;
    static final int SOCK_DGRAM = 2;
    static final int SOCK_RAW = 3;
    static final int SOCK_SEQPACKET = 5;

    static final int MSG_OOB = 0x1;
    static final int MSG_PEEK = 0x2;
    static final int MSG_TRUNC = 0x20;
    static final int MSG_DONTWAIT = 0x40;
    static final int MSG_WAITALL = 0x100;
    static final int MSG_ERRQUEUE = 0x2000;
    static final int MSG_NOSIGNAL = 0x4000;

    static final byte[] NO_ADDRESS = {};

    private static final int FIONREAD = 0x541b;
    private static final int SIOCOUTQ = 0x5411;

    /** What a receive returns, with the sender's address and the {@code msg_flags}. */
    @SuppressWarnings("ArrayRecordComponent")
    record Received(int length, byte[] sender, int flags) {
        Received(int length) {
            this(length, NO_ADDRESS, 0);
        }
    }

    final NetNamespace net;
    final Family family;
    final int socketType;
    final OptionValues options = new OptionValues();

    /** Whether shutdown, or on a unix socket the peer's, has ended receiving. */
    boolean inputShut;

    boolean outputShut;

    /** The errno that the next call reports, or 0. TCP keeps its own in the connection. */
    int pendingError;

    Socket(NetNamespace net, Family family, int socketType) {
        super(net.machine);
        this.net = net;
        this.family = family;
        this.socketType = socketType;
    }

    abstract void bind(Call call, byte[] address);

    abstract void connect(Call call, byte[] address);

    abstract byte[] localAddress();

    abstract byte[] peerAddress();

    /** {@code to} is empty if the program names no address. */
    abstract int send(Call call, IoVector data, int flags, byte[] to);

    abstract Received receive(Call call, IoVector buffers, int flags);

    /** How many bytes the next receive could return. */
    abstract int available();

    /** Returns the pending errno or 0, and clears it. */
    int takeError() {
        int taken = pendingError;
        pendingError = 0;
        return taken;
    }

    void listen(int backlog) {
        throw error(EOPNOTSUPP);
    }

    /** Takes a connection, or waits for one. {@code install} gives its socket a descriptor, which this returns. */
    int accept(Call call, ToIntFunction<Socket> install) {
        throw error(EOPNOTSUPP);
    }

    void shutdown(boolean input, boolean output) {
        throw error(EOPNOTSUPP);
    }

    /** Returns the address that accept reports, which it does even if the connection has been reset since. */
    byte[] acceptedFrom() {
        return peerAddress();
    }

    boolean isListening() {
        return false;
    }

    int protocol() {
        return 0;
    }

    /** How many bytes still take room in the send buffer. */
    int unsent() {
        return 0;
    }

    void optionsChanged() {}

    @Override
    public final long read(Call call, IoVector buffers) {
        return buffers.length() == 0 ? 0 : receive(call, buffers, 0).length();
    }

    @Override
    public final long write(Call call, IoVector data) {
        return send(call, data, 0, NO_ADDRESS);
    }

    @Override
    public long ioctl(Call call, int request, long argument) {
        switch (request) {
            case FIONREAD, SIOCOUTQ -> {
                require(!isListening(), EINVAL);
                call.memory().writeInt(argument, request == FIONREAD ? available() : unsent());
            }
            default -> InterfaceRequests.handle(call, net, request, argument);
        }
        return 0;
    }

    @Override
    public final FileType type() {
        return FileType.SOCKET;
    }

    /** Tells whether the call may sleep, given its flags and the timeout that applies to it. */
    final boolean mayWait(Call call, int flags, long timeout) {
        return !isNonBlocking() && (flags & MSG_DONTWAIT) == 0 && machine.now() < Time.plus(call.startedAt(), timeout);
    }

    /** Returns the exception that waits for {@code ready}, or that fails with EAGAIN. A timeout rules SA_RESTART out. */
    final RuntimeException block(Call call, int flags, long timeout, BooleanSupplier ready) {
        if (!mayWait(call, flags, timeout)) {
            return call.wouldBlock(this, true, ready);
        }
        return timeout == Time.NEVER
                ? call.waitUntil(ready)
                : call.waitUntil(ready, Time.plus(call.startedAt(), timeout));
    }

    /** Returns the exception that waits until the socket has one of these poll events, or an error. */
    final RuntimeException blockFor(int events, Call call, int flags, long timeout) {
        return block(call, flags, timeout, () -> (poll() & (events | POLLERR | POLLHUP)) != 0);
    }

    /** Ends the given directions, and the opposite ones of {@code peer} if there is one (unix_shutdown). */
    final void markShut(boolean input, boolean output, @Nullable Socket peer) {
        inputShut |= input;
        outputShut |= output;
        if (peer != null) {
            peer.markShut(output, input, null);
        }
        changed();
    }

    /** Returns a socket's peer, or fails the call with ENOTCONN if it has none. */
    static <T> T requirePeer(@Nullable T peer) {
        if (peer == null) {
            throw error(ENOTCONN);
        }
        return peer;
    }

    final void throwPendingError() {
        int pending = takeError();
        require(pending == 0, pending);
    }
}
