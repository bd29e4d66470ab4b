package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EALREADY;
import static io.rdmasim.sim.linux.Errnos.ECONNABORTED;
import static io.rdmasim.sim.linux.Errnos.EINPROGRESS;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EISCONN;
import static io.rdmasim.sim.linux.Errnos.ENOTCONN;
import static io.rdmasim.sim.linux.Errnos.EPIPE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Errno;
import io.rdmasim.sim.host.inet.TcpConnection;
import io.rdmasim.sim.host.inet.TcpConnection.State;
import io.rdmasim.sim.host.inet.TcpListener;
import io.rdmasim.sim.host.inet.TcpOptions;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxProcess;
import io.rdmasim.sim.linux.Signal;
import io.rdmasim.sim.wire.TransportAddress;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A TCP socket, on the model's management network or on loopback. */
final class TcpSocket extends StreamSocket {
    private static final int IPPROTO_TCP = 6;

    private static final int SIOCATMARK = 0x8905;

    private final InetAddressing addressing;
    private TcpOptions tcpOptions = new TcpOptions();
    private @Nullable TcpListener listener;
    private @Nullable TcpConnection connection;
    /** Whether a connect has begun whose outcome no call of connect has returned yet (SS_CONNECTING). */
    private boolean connecting;

    TcpSocket(NetNamespace net, Family family) {
        super(net, family);
        addressing = new InetAddressing(family, options, net.tcp.ports());
        options.sendBuffer = tcpOptions.sendBuffer;
        options.receiveBuffer = tcpOptions.receiveBuffer;
    }

    @Override
    void bind(Call call, byte[] address) {
        require(!isActive(), EINVAL);
        addressing.bind(address);
    }

    @Override
    void listen(int backlog) {
        require(connection == null, EINVAL);
        if (listener == null) {
            listener = net.tcp.listen(addressing.autobind(), tcpOptions, this::changed);
        }
        listener.setBacklog(backlog);
    }

    @Override
    int accept(Call call, ToIntFunction<Socket> install) {
        TcpListener queue = listener;
        if (queue == null) {
            throw error(EINVAL);
        }
        if (!queue.hasConnection()) {
            throw blockFor(POLLIN, call, 0, options.receiveTimeout);
        }
        TcpSocket accepted = new TcpSocket(net, family);
        int descriptor = install.applyAsInt(accepted);
        accepted.options.inherit(options);
        accepted.adopt(queue.accept());
        return descriptor;
    }

    /** Follows Linux's __inet_stream_connect. */
    @Override
    void connect(Call call, byte[] address) {
        if (Family.numberIn(address) == Family.AF_UNSPEC) {
            disconnect();
            return;
        }
        boolean begins = !connecting && call.isFirstAttempt();
        if (begins) {
            require(connection == null && listener == null, EISCONN);
            beginConnect(addressing.peer(address, family));
        }
        if (isIn(State.CONNECTING)) {
            require(mayWait(call, 0, options.sendTimeout), begins || !call.isFirstAttempt() ? EINPROGRESS : EALREADY);
            throw block(call, 0, options.sendTimeout, () -> !isIn(State.CONNECTING));
        }
        connecting = false;
        if (!isIn(State.ESTABLISHED)) {
            int errno = takeError();
            disconnect();
            throw error(errno == 0 ? ECONNABORTED : errno);
        }
    }

    @Override
    void shutdown(boolean input, boolean output) {
        require(isActive(), ENOTCONN);
        if (connection != null && isIn(State.ESTABLISHED)) {
            inputShut |= input;
            if (output) {
                connection.shutdownOutput();
            }
            changed();
        } else if (input || listener == null) {
            disconnect();
        }
    }

    @Override
    byte[] localAddress() {
        return family.encode(connection == null ? addressing.local() : connection.local());
    }

    @Override
    byte[] peerAddress() {
        require(isIn(State.ESTABLISHED), ENOTCONN);
        return acceptedFrom();
    }

    @Override
    byte[] acceptedFrom() {
        return family.encode(requireNonNull(connection).remote());
    }

    @Override
    Received receive(Call call, IoVector buffers, int flags) {
        if ((flags & MSG_OOB) == 0) {
            return super.receive(call, buffers, flags);
        }
        require(connection != null && connection.urgent().isWaiting(), EINVAL);
        byte[] urgent = {requireNonNull(connection).urgent().read((flags & MSG_PEEK) != 0)};
        return new Received(buffers.scatter(0, urgent), NO_ADDRESS, MSG_OOB);
    }

    @Override
    public long ioctl(Call call, int request, long argument) {
        if (request != SIOCATMARK) {
            return super.ioctl(call, request, argument);
        }
        call.memory().writeInt(argument, atBoundary() ? 1 : 0);
        return 0;
    }

    /** Follows Linux's tcp_poll. */
    @Override
    public int poll() {
        if (listener != null) {
            return listener.hasConnection() ? POLLIN : 0;
        }
        if (connection == null) {
            return POLLOUT | POLLHUP;
        }
        return (inputEnded() ? POLLIN | POLLRDHUP : available() > 0 ? POLLIN : 0)
                | (outputEnded() || connection.isWritable() ? POLLOUT : 0)
                | (inputEnded() && outputEnded() ? POLLHUP : 0)
                | (connection.urgent().isWaiting() ? POLLPRI : 0)
                | (connection.hasError() ? POLLERR : 0);
    }

    @Override
    protected void release() {
        if (connection != null && !options.abortsOnClose()) {
            connection.close();
            connection = null;
        }
        disconnect();
        addressing.release();
    }

    @Override
    void optionsChanged() {
        options.applyTo(tcpOptions);
        if (connection != null) {
            connection.optionsChanged();
        }
        changed();
    }

    @Override
    boolean isListening() {
        return listener != null;
    }

    @Override
    int protocol() {
        return IPPROTO_TCP;
    }

    @Override
    int available() {
        return connection == null ? 0 : connection.available();
    }

    @Override
    int unsent() {
        return connection == null ? 0 : connection.unsent();
    }

    @Override
    int takeError() {
        Errno errno = connection == null ? null : connection.takeError();
        return errno == null ? 0 : errno.number();
    }

    /** After a FIN, a receive reports the end of the stream and not a later reset. */
    @Override
    int takeErrorAtEnd() {
        return connection != null && connection.peerFinished() ? 0 : takeError();
    }

    @Override
    int takeSendError() {
        int errno = takeError();
        return errno == 0 ? EPIPE : errno;
    }

    @Override
    void checkCanReceive() {
        require(connection != null, ENOTCONN);
    }

    @Override
    byte[] peek(int limit) {
        return requireNonNull(connection).peek(limit);
    }

    @Override
    void consume(int count) {
        requireNonNull(connection).consume(count);
    }

    @Override
    boolean atBoundary() {
        return connection != null && connection.isAtUrgentMark();
    }

    @Override
    boolean inputEnded() {
        return connection == null || inputShut || connection.peerFinished() || isIn(State.CLOSED);
    }

    @Override
    boolean outputEnded() {
        return connection == null || !(connection.canSend() || isIn(State.CONNECTING));
    }

    @Override
    int room() {
        return requireNonNull(connection).room();
    }

    @Override
    void enqueue(byte[] bytes, boolean urgent) {
        requireNonNull(connection).write(bytes, urgent);
    }

    /** An ephemeral port belongs to the connection, so a socket whose connect fails takes another one next time. */
    private void beginConnect(TransportAddress peer) {
        boolean bound = addressing.isBound();
        try {
            adopt(net.tcp.connect(addressing.autobind(), peer, tcpOptions));
        } finally {
            if (!bound) {
                addressing.release();
            }
        }
        connecting = true;
    }

    private void adopt(TcpConnection opened) {
        connection = opened;
        tcpOptions = opened.options();
        opened.watch(this::changed);
        opened.urgent().watch(() -> {
            LinuxProcess owner = owner();
            if (owner != null) {
                owner.signal(Signal.SIGURG);
            }
        });
    }

    /** Returns to the state of a socket that has never been connected, as tcp_disconnect does. */
    private void disconnect() {
        if (listener != null) {
            listener.close();
        }
        if (connection != null) {
            connection.abort();
        }
        listener = null;
        connection = null;
        connecting = false;
        inputShut = false;
        changed();
    }

    private boolean isActive() {
        return listener != null || (connection != null && !isIn(State.CLOSED));
    }

    private boolean isIn(State state) {
        return connection != null && connection.state() == state;
    }
}
