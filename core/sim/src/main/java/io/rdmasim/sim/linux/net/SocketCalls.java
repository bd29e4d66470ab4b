package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EAFNOSUPPORT;
import static io.rdmasim.sim.linux.Errnos.EBADF;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOPROTOOPT;
import static io.rdmasim.sim.linux.Errnos.ENOTSOCK;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.EPROTONOSUPPORT;
import static io.rdmasim.sim.linux.Errnos.ESOCKTNOSUPPORT;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.SystemCall;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The system calls that make, connect and configure sockets. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class SocketCalls {
    private static final int SOCKADDR_STORAGE_BYTES = 128;
    private static final int SOCK_TYPE_MASK = 0xf;
    private static final int CREATION_FLAGS = OpenFile.O_NONBLOCK | OpenFile.O_CLOEXEC;
    private static final int NETLINK_RDMA = 20;
    private static final int SHUT_RD = 0;
    private static final int SHUT_WR = 1;
    private static final int SHUT_RDWR = 2;

    private static final int SO_TYPE = 3;
    private static final int SO_ERROR = 4;
    private static final int SO_ACCEPTCONN = 30;
    private static final int SO_PROTOCOL = 38;
    private static final int SO_DOMAIN = 39;

    private SocketCalls() {}

    static void install(NetNamespace net) {
        LinuxMachine machine = net.machine;
        machine.on(SystemCall.SOCKET, call -> call.installWithFlags(create(net, call), call.intArg(1)));
        machine.on(SystemCall.SOCKETPAIR, call -> pair(net, call));
        machine.on(SystemCall.ACCEPT, call -> accept(call, 0));
        machine.on(SystemCall.ACCEPT4, call -> accept(call, call.intArg(3)));
        on(
                machine,
                SystemCall.BIND,
                (socket, call) -> socket.bind(call, readAddress(call, call.arg(1), call.intArg(2))));
        on(
                machine,
                SystemCall.CONNECT,
                (socket, call) -> socket.connect(call, readAddress(call, call.arg(1), call.intArg(2))));
        on(machine, SystemCall.LISTEN, (socket, call) -> socket.listen(call.intArg(1)));
        on(machine, SystemCall.SHUTDOWN, SocketCalls::shutdown);
        on(
                machine,
                SystemCall.GETSOCKNAME,
                (socket, call) -> writeAddress(call, socket.localAddress(), call.arg(1), call.arg(2)));
        on(
                machine,
                SystemCall.GETPEERNAME,
                (socket, call) -> writeAddress(call, socket.peerAddress(), call.arg(1), call.arg(2)));
        on(machine, SystemCall.SETSOCKOPT, SocketCalls::setOption);
        on(machine, SystemCall.GETSOCKOPT, SocketCalls::getOption);
    }

    /** Returns the socket that the call's first argument names. */
    static Socket socketOf(Call call) {
        if (call.file(call.intArg(0)) instanceof Socket socket) {
            return socket;
        }
        throw error(call.isOpen(call.intArg(0)) ? ENOTSOCK : EBADF);
    }

    static byte[] readAddress(Call call, long address, int length) {
        require(length >= 0 && length <= SOCKADDR_STORAGE_BYTES, EINVAL);
        return call.memory().read(address, length);
    }

    /** Copies as much of an address as fits, and reports its whole length. */
    static void writeAddress(Call call, byte[] sockaddr, long address, long lengthAddress) {
        writePrefix(call, sockaddr, address, lengthAddress);
        call.memory().writeInt(lengthAddress, sockaddr.length);
    }

    private static int writePrefix(Call call, byte[] bytes, long address, long capacityAddress) {
        int length = Math.min(bytes.length, call.memory().readInt(capacityAddress));
        require(length >= 0, EINVAL);
        call.memory().write(address, Arrays.copyOf(bytes, length));
        return length;
    }

    private static void on(LinuxMachine machine, SystemCall number, BiConsumer<Socket, Call> handler) {
        machine.on(number, call -> {
            handler.accept(socketOf(call), call);
            return 0;
        });
    }

    private static Socket create(NetNamespace net, Call call) {
        int domain = call.intArg(0);
        int type = call.intArg(1) & SOCK_TYPE_MASK;
        int protocol = call.intArg(2);
        require((call.intArg(1) & ~(SOCK_TYPE_MASK | CREATION_FLAGS)) == 0, EINVAL);
        Family family = Stream.of(Family.values())
                .filter(each -> each.number == domain)
                .findFirst()
                .orElseThrow(() -> call.unsupported("sockets of the address family " + domain, EAFNOSUPPORT));
        Socket socket = switch (family) {
            case INET, INET6 ->
                type == Socket.SOCK_STREAM
                        ? new TcpSocket(net, family)
                        : type == Socket.SOCK_DGRAM ? new UdpSocket(net, family) : null;
            case UNIX ->
                type == Socket.SOCK_STREAM
                        ? new UnixStreamSocket(net)
                        : type == Socket.SOCK_DGRAM
                                        || (type == Socket.SOCK_SEQPACKET && call.number() == SystemCall.SOCKETPAIR)
                                ? new UnixDatagramSocket(net, type)
                                : null;
            case NETLINK -> type == Socket.SOCK_RAW || type == Socket.SOCK_DGRAM ? new RouteSocket(net, type) : null;
        };
        if (socket == null) {
            throw call.unsupported("AF_" + family + " sockets of the type " + type, ESOCKTNOSUPPORT);
        }
        // libibverbs and librdmacm try NETLINK_RDMA first, and then use sysfs, so the user need not hear of it.
        require(family != Family.NETLINK || protocol != NETLINK_RDMA, EPROTONOSUPPORT);
        if (protocol != 0 && protocol != socket.protocol()) {
            throw call.unsupported("AF_" + family + " sockets of the protocol " + protocol, EPROTONOSUPPORT);
        }
        return socket;
    }

    private static long pair(NetNamespace net, Call call) {
        Socket first = create(net, call);
        require(first.family == Family.UNIX, EOPNOTSUPP);
        Socket second =
                first instanceof UnixStreamSocket stream ? stream.newPeer() : ((UnixDatagramSocket) first).newPeer();
        call.installPair(first, second, call.intArg(1), call.arg(3));
        return 0;
    }

    private static long accept(Call call, int flags) {
        require((flags & ~CREATION_FLAGS) == 0, EINVAL);
        int descriptor = socketOf(call).accept(call, accepted -> call.installWithFlags(accepted, flags));
        if (call.arg(1) != 0 && call.process().descriptors().get(descriptor) instanceof Socket accepted) {
            call.orClose(descriptor, () -> writeAddress(call, accepted.acceptedFrom(), call.arg(1), call.arg(2)));
        }
        return descriptor;
    }

    private static void shutdown(Socket socket, Call call) {
        int how = call.intArg(1);
        require(how >= SHUT_RD && how <= SHUT_RDWR, EINVAL);
        socket.shutdown(how != SHUT_WR, how != SHUT_RD);
    }

    private static void setOption(Socket socket, Call call) {
        require(hasLevel(socket, call.intArg(1)), socket.family == Family.UNIX ? EOPNOTSUPP : ENOPROTOOPT);
        socket.options.write(call, call.intArg(1), call.intArg(2), call.arg(3), call.intArg(4));
        socket.optionsChanged();
    }

    private static void getOption(Socket socket, Call call) {
        int level = call.intArg(1);
        require(hasLevel(socket, level), EOPNOTSUPP);
        ByteBuffer value = switch (level == Option.Level.SOCKET.number ? call.intArg(2) : 0) {
            case SO_TYPE -> OptionValues.ofInt(socket.socketType);
            case SO_ERROR -> OptionValues.ofInt(socket.takeError());
            case SO_ACCEPTCONN -> OptionValues.ofInt(socket.isListening() ? 1 : 0);
            case SO_PROTOCOL -> OptionValues.ofInt(socket.protocol());
            case SO_DOMAIN -> OptionValues.ofInt(socket.family.number);
            default -> socket.options.read(call, level, call.intArg(2));
        };
        call.memory().writeInt(call.arg(4), writePrefix(call, value.array(), call.arg(3), call.arg(4)));
    }

    private static boolean hasLevel(Socket socket, int number) {
        return Stream.of(Option.Level.values())
                .anyMatch(level -> level.number == number
                        && switch (level) {
                            case SOCKET -> true;
                            case IP -> socket.family == Family.INET || socket.family == Family.INET6;
                            case IPV6 -> socket.family == Family.INET6;
                            case TCP -> socket instanceof TcpSocket;
                            case NETLINK -> socket.family == Family.NETLINK;
                        });
    }
}
