package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.ECONNREFUSED;
import static io.rdmasim.sim.linux.Errnos.ECONNRESET;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EISCONN;
import static io.rdmasim.sim.linux.Errnos.ENOBUFS;
import static io.rdmasim.sim.linux.Errnos.ENOTCONN;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.EPIPE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.host.inet.ByteQueue;
import io.rdmasim.sim.host.inet.SocketMemory;
import io.rdmasim.sim.host.inet.TcpListener;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import java.util.ArrayDeque;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A unix socket of the type SOCK_STREAM. */
final class UnixStreamSocket extends StreamSocket {
    private final ByteQueue unread;
    /** The connections that wait to be accepted, or null unless the socket listens. */
    private @Nullable ArrayDeque<UnixStreamSocket> waiting;

    private UnixNames.Name name = UnixNames.Name.NONE;
    private @Nullable UnixStreamSocket peer;
    private int backlog;

    UnixStreamSocket(NetNamespace net) {
        super(net, Family.UNIX);
        unread = new ByteQueue(net.memory());
    }

    /** Connects this socket to a new one, and returns that. */
    UnixStreamSocket newPeer() {
        UnixStreamSocket other = new UnixStreamSocket(net);
        peer = other;
        other.peer = this;
        return other;
    }

    @Override
    void bind(Call call, byte[] address) {
        name = net.unixNames.bind(call, address, this, name);
    }

    @Override
    void listen(int wanted) {
        require(peer == null && !name.equals(UnixNames.Name.NONE), EINVAL);
        backlog = TcpListener.backlogFor(wanted);
        if (waiting == null) {
            waiting = new ArrayDeque<>();
        }
        changed();
    }

    @Override
    int accept(Call call, ToIntFunction<Socket> install) {
        ArrayDeque<UnixStreamSocket> queue = waiting;
        if (queue == null || (queue.isEmpty() && inputShut)) {
            throw error(EINVAL);
        }
        if (queue.isEmpty()) {
            throw blockFor(POLLIN, call, 0, options.receiveTimeout);
        }
        int descriptor = install.applyAsInt(queue.element());
        dequeue(queue);
        changed();
        return descriptor;
    }

    @Override
    void connect(Call call, byte[] address) {
        UnixStreamSocket listener = net.unixNames.find(call, address, this, UnixStreamSocket.class);
        ArrayDeque<UnixStreamSocket> queue = listener.waiting;
        if (queue == null || listener.inputShut) {
            throw error(ECONNREFUSED);
        }
        if (queue.size() > listener.backlog) {
            throw block(call, 0, options.sendTimeout, () -> queue.size() <= listener.backlog || listener.inputShut);
        }
        require(peer == null, EISCONN);
        require(waiting == null, EINVAL);
        require(net.memory().reserve(SocketMemory.OVERHEAD), ENOBUFS);
        UnixStreamSocket server = newPeer();
        server.name = listener.name;
        server.retain();
        queue.add(server);
        listener.changed();
    }

    @Override
    void shutdown(boolean input, boolean output) {
        markShut(input, output, peer);
    }

    @Override
    byte[] localAddress() {
        return name.encode();
    }

    @Override
    byte[] peerAddress() {
        return requirePeer(peer).localAddress();
    }

    @Override
    int send(Call call, IoVector data, int flags, byte[] to) {
        require((flags & MSG_OOB) == 0, EOPNOTSUPP);
        require(to.length == 0, peer == null ? EOPNOTSUPP : EISCONN);
        require(peer != null, ENOTCONN);
        return super.send(call, data, flags, to);
    }

    @Override
    Received receive(Call call, IoVector buffers, int flags) {
        require((flags & MSG_OOB) == 0, EOPNOTSUPP);
        return super.receive(call, buffers, flags);
    }

    /** Follows Linux's unix_poll. */
    @Override
    public int poll() {
        if (waiting != null) {
            return waiting.isEmpty() && !inputShut ? 0 : POLLIN;
        }
        return (inputShut ? POLLIN | POLLRDHUP : available() > 0 ? POLLIN : 0)
                | (unsent() <= options.sendBuffer / 4 ? POLLOUT : 0)
                | (peer == null || (inputShut && outputShut) ? POLLHUP : 0)
                | (pendingError != 0 ? POLLERR : 0);
    }

    /** The peer is reset if it has sent bytes that nobody will read (unix_release_sock). */
    @Override
    protected void release() {
        net.unixNames.release(name, this);
        if (peer != null && unread.size() > 0) {
            peer.pendingError = ECONNRESET;
        }
        unread.clear();
        while (waiting != null && !waiting.isEmpty()) {
            requireNonNull(waiting.element().peer).pendingError = ECONNRESET;
            dequeue(waiting);
        }
        shutdown(true, true);
    }

    @Override
    boolean isListening() {
        return waiting != null;
    }

    @Override
    int available() {
        return unread.size();
    }

    @Override
    int unsent() {
        return peer == null ? 0 : peer.available();
    }

    @Override
    int takeSendError() {
        return EPIPE;
    }

    @Override
    void checkCanReceive() {
        require(peer != null, EINVAL);
    }

    @Override
    byte[] peek(int limit) {
        return unread.peek(limit);
    }

    @Override
    void consume(int count) {
        if (count > 0) {
            unread.skip(count);
            requireNonNull(peer).changed();
        }
    }

    @Override
    boolean inputEnded() {
        return inputShut;
    }

    @Override
    boolean outputEnded() {
        return outputShut;
    }

    @Override
    int room() {
        return Math.max(0, options.sendBuffer - unsent());
    }

    @Override
    void enqueue(byte[] bytes, boolean urgent) {
        UnixStreamSocket reader = requireNonNull(peer);
        require(reader.unread.offer(bytes), ENOBUFS);
        reader.changed();
    }

    private void dequeue(ArrayDeque<UnixStreamSocket> queue) {
        net.memory().release(SocketMemory.OVERHEAD);
        queue.remove().drop();
    }
}
