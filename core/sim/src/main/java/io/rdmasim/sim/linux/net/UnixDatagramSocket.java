package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.ECONNREFUSED;
import static io.rdmasim.sim.linux.Errnos.EISCONN;
import static io.rdmasim.sim.linux.Errnos.EMSGSIZE;
import static io.rdmasim.sim.linux.Errnos.ENOBUFS;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.EPERM;
import static io.rdmasim.sim.linux.Errnos.EPIPE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import org.jspecify.annotations.Nullable;

/** A unix socket of the type SOCK_DGRAM, or one of a pair of the type SOCK_SEQPACKET. A sender waits for room. */
final class UnixDatagramSocket extends DatagramSocket {
    private UnixNames.Name name = UnixNames.Name.NONE;
    private @Nullable UnixDatagramSocket peer;

    UnixDatagramSocket(NetNamespace net, int socketType) {
        super(net, Family.UNIX, socketType);
    }

    /** Connects this socket to a new one, and returns that. */
    UnixDatagramSocket newPeer() {
        UnixDatagramSocket other = new UnixDatagramSocket(net, socketType);
        peer = other;
        other.peer = this;
        return other;
    }

    @Override
    void bind(Call call, byte[] address) {
        name = net.unixNames.bind(call, address, this, name);
    }

    @Override
    void connect(Call call, byte[] address) {
        require(socketType == SOCK_DGRAM, EISCONN);
        peer = Family.numberIn(address) == Family.AF_UNSPEC ? null : find(call, address);
    }

    @Override
    void shutdown(boolean input, boolean output) {
        markShut(input, output, socketType == SOCK_SEQPACKET ? peer : null);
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
        require(data.length() <= options.sendBuffer, EMSGSIZE);
        require(!outputShut, EPIPE);
        UnixDatagramSocket target = to.length == 0 || socketType == SOCK_SEQPACKET ? requirePeer(peer) : find(call, to);
        if (target.isReleased()) {
            peer = null;
            throw error(ECONNREFUSED);
        }
        require(!target.inputShut, EPIPE);
        if (!target.hasRoom()) {
            throw block(call, flags, options.sendTimeout, () -> target.hasRoom() || target.inputShut || outputShut);
        }
        require(
                target.offer(
                        name.equals(UnixNames.Name.NONE) ? NO_ADDRESS : name.encode(), data.gather(0, data.length())),
                ENOBUFS);
        return data.length();
    }

    @Override
    public int poll() {
        return super.poll() & (peer == null || peer.hasRoom() ? -1 : ~POLLOUT);
    }

    @Override
    void roomFreed() {
        (peer == null ? this : peer).changed();
    }

    @Override
    protected void release() {
        net.unixNames.release(name, this);
        super.release();
        shutdown(true, true);
    }

    /** A connected socket takes messages only from its peer. */
    private UnixDatagramSocket find(Call call, byte[] address) {
        UnixDatagramSocket found = net.unixNames.find(call, address, this, UnixDatagramSocket.class);
        require(found.peer == null || found.peer == this, EPERM);
        return found;
    }
}
