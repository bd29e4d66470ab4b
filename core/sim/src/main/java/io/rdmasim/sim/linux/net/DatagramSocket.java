package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.host.inet.SocketMemory;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import java.util.ArrayDeque;

/** A socket that receives whole messages. */
abstract class DatagramSocket extends Socket {
    @SuppressWarnings("ArrayRecordComponent")
    private record Datagram(byte[] sender, byte[] data) {
        int cost() {
            return data.length + SocketMemory.OVERHEAD;
        }
    }

    private final ArrayDeque<Datagram> unread = new ArrayDeque<>();
    private int charged;

    DatagramSocket(NetNamespace net, Family family, int socketType) {
        super(net, family, socketType);
    }

    /** Called when a message has left the queue. */
    void roomFreed() {}

    /** As in Linux, a buffer that is not yet full takes a message of any size. */
    final boolean hasRoom() {
        return charged < options.receiveBuffer;
    }

    /** Queues a message if the socket and the machine have room for it, and returns whether they had. */
    final boolean offer(byte[] sender, byte[] data) {
        Datagram datagram = new Datagram(sender, data);
        if (!hasRoom() || !net.memory().reserve(datagram.cost())) {
            return false;
        }
        charged += datagram.cost();
        unread.add(datagram);
        changed();
        return true;
    }

    @Override
    final Received receive(Call call, IoVector buffers, int flags) {
        require((flags & MSG_OOB) == 0, EOPNOTSUPP);
        throwPendingError();
        Datagram next = unread.peek();
        if (next == null) {
            if (inputShut) {
                return new Received(0);
            }
            throw blockFor(POLLIN, call, flags, options.receiveTimeout);
        }
        if ((flags & MSG_PEEK) == 0) {
            dequeue();
        }
        int copied = buffers.scatter(0, next.data);
        return new Received(
                (flags & MSG_TRUNC) != 0 ? next.data.length : copied,
                next.sender,
                copied < next.data.length ? MSG_TRUNC : 0);
    }

    @Override
    public int poll() {
        return (inputShut ? POLLIN | POLLRDHUP : unread.isEmpty() ? 0 : POLLIN)
                | POLLOUT
                | (inputShut && outputShut ? POLLHUP : 0)
                | (pendingError != 0 ? POLLERR : 0);
    }

    @Override
    final int available() {
        return unread.isEmpty() ? 0 : unread.element().data.length;
    }

    @Override
    protected void release() {
        while (!unread.isEmpty()) {
            dequeue();
        }
    }

    private void dequeue() {
        int cost = unread.remove().cost();
        charged -= cost;
        net.memory().release(cost);
        roomFreed();
    }
}
