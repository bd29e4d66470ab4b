package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.ECONNREFUSED;
import static io.rdmasim.sim.linux.Errnos.EDESTADDRREQ;
import static io.rdmasim.sim.linux.Errnos.EMSGSIZE;
import static io.rdmasim.sim.linux.Errnos.ENOTCONN;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.EPIPE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.host.inet.Routes;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.wire.TransportAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A UDP socket. It can be connected to any address, which is how getaddrinfo learns the source for it, but its datagrams
 * reach only sockets of the same machine.
 */
final class UdpSocket extends DatagramSocket {
    private static final int IPPROTO_UDP = 17;

    private static final int MAX_PAYLOAD = 65_507;

    private final InetAddressing addressing;
    private @Nullable TransportAddress peer;

    UdpSocket(NetNamespace net, Family family) {
        super(net, family, SOCK_DGRAM);
        addressing = new InetAddressing(family, options, net.udpPorts);
    }

    @Override
    void bind(Call call, byte[] address) {
        net.udpSockets.put(addressing.bind(address), this);
    }

    @Override
    void connect(Call call, byte[] address) {
        peer = Family.numberIn(address) == Family.AF_UNSPEC ? null : route(address);
    }

    @Override
    void shutdown(boolean input, boolean output) {
        markShut(input, output, null);
        // Linux shuts an unconnected socket down too, and still fails the call (inet_shutdown).
        require(peer != null, ENOTCONN);
    }

    @Override
    byte[] localAddress() {
        return family.encode(peer == null ? addressing.local() : sourceFor(peer));
    }

    @Override
    byte[] peerAddress() {
        return family.encode(requirePeer(peer));
    }

    @Override
    int send(Call call, IoVector data, int flags, byte[] to) {
        require((flags & MSG_OOB) == 0, EOPNOTSUPP);
        require(data.length() <= MAX_PAYLOAD, EMSGSIZE);
        TransportAddress destination = to.length == 0 ? peer : route(to);
        if (destination == null) {
            throw error(EDESTADDRREQ);
        }
        throwPendingError();
        require(!outputShut, EPIPE);
        if (!net.tcp.routes().isLocal(destination.ip())) {
            throw call.unsupported("UDP between machines", EOPNOTSUPP);
        }
        deliver(sourceFor(destination), destination, data.gather(0, data.length()));
        return data.length();
    }

    @Override
    int protocol() {
        return IPPROTO_UDP;
    }

    @Override
    protected void release() {
        if (addressing.isBound()) {
            net.udpSockets.remove(addressing.autobind());
            addressing.release();
        }
        super.release();
    }

    /** Checks that there is a route to an address, and binds the socket. An IPv6 socket also takes a sockaddr_in. */
    private TransportAddress route(byte[] address) {
        TransportAddress destination =
                addressing.peer(address, Family.numberIn(address) == Family.INET.number ? Family.INET : family);
        Gid unused = net.tcp.routes().sourceFor(destination.ip());
        net.udpSockets.put(addressing.autobind(), this);
        return destination;
    }

    private TransportAddress sourceFor(TransportAddress destination) {
        TransportAddress bound = addressing.local();
        return Routes.isAny(bound.ip())
                ? new TransportAddress(net.tcp.routes().sourceFor(destination.ip()), bound.port())
                : bound;
    }

    /** A full socket drops the datagram. Only a connected sender hears that the port is closed. */
    private void deliver(TransportAddress source, TransportAddress destination, byte[] data) {
        Optional<UdpSocket> receiver = net.udpPorts
                .holders(destination.port())
                .filter(binding -> binding.covers(destination.ip()))
                .map(binding -> requireNonNull(net.udpSockets.get(binding)))
                .filter(socket -> socket.peer == null || socket.peer.equals(source))
                .findFirst();
        if (receiver.isPresent()) {
            boolean unused = receiver.get().offer(receiver.get().family.encode(source), data);
        } else if (destination.equals(peer)) {
            pendingError = ECONNREFUSED;
            changed();
        }
    }
}
