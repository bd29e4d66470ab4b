package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EAGAIN;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.SystemCall;
import java.nio.ByteBuffer;

/** The system calls that send and receive on sockets. */
final class TransferCalls {
    /** The size of {@code struct msghdr}, and the offsets of its fields. */
    private static final int MSGHDR_BYTES = 56;

    private static final int NAME_AT = 0;
    private static final int NAME_LENGTH_AT = 8;
    private static final int VECTOR_AT = 16;
    private static final int VECTOR_LENGTH_AT = 24;
    private static final int CONTROL_LENGTH_AT = 40;
    private static final int FLAGS_AT = 48;

    private TransferCalls() {}

    static void install(LinuxMachine machine) {
        machine.on(SystemCall.SENDTO, TransferCalls::sendTo);
        machine.on(SystemCall.RECVFROM, TransferCalls::receiveFrom);
        machine.on(SystemCall.SENDMSG, TransferCalls::sendMessage);
        machine.on(SystemCall.RECVMSG, TransferCalls::receiveMessage);
    }

    private static long sendTo(Call call) {
        return SocketCalls.socketOf(call)
                .send(
                        call,
                        IoVector.of(call.memory(), call.arg(1), call.arg(2)),
                        call.intArg(3),
                        destination(call, call.arg(4), call.intArg(5)));
    }

    private static long receiveFrom(Call call) {
        Socket.Received received = receive(
                SocketCalls.socketOf(call), call, IoVector.of(call.memory(), call.arg(1), call.arg(2)), call.intArg(3));
        if (call.arg(4) != 0) {
            SocketCalls.writeAddress(call, received.sender(), call.arg(4), call.arg(5));
        }
        return received.length();
    }

    private static long sendMessage(Call call) {
        Socket socket = SocketCalls.socketOf(call);
        ByteBuffer header = call.memory().struct(call.arg(1), MSGHDR_BYTES);
        if (header.getLong(CONTROL_LENGTH_AT) != 0) {
            throw call.unsupported("ancillary data in sendmsg, such as SCM_RIGHTS", EOPNOTSUPP);
        }
        return socket.send(
                call,
                vectorOf(call, header),
                call.intArg(2),
                destination(call, header.getLong(NAME_AT), header.getInt(NAME_LENGTH_AT)));
    }

    private static long receiveMessage(Call call) {
        Socket socket = SocketCalls.socketOf(call);
        long address = call.arg(1);
        ByteBuffer header = call.memory().struct(address, MSGHDR_BYTES);
        Socket.Received received = receive(socket, call, vectorOf(call, header), call.intArg(2));
        if (header.getLong(NAME_AT) != 0) {
            SocketCalls.writeAddress(call, received.sender(), header.getLong(NAME_AT), address + NAME_LENGTH_AT);
        }
        call.memory().writeLong(address + CONTROL_LENGTH_AT, 0);
        call.memory().writeInt(address + FLAGS_AT, received.flags());
        return received.length();
    }

    /** The queue of errors is always empty, and reading it never blocks. */
    private static Socket.Received receive(Socket socket, Call call, IoVector buffers, int flags) {
        require((flags & Socket.MSG_ERRQUEUE) == 0, EAGAIN);
        return socket.receive(call, buffers, flags);
    }

    private static byte[] destination(Call call, long address, int length) {
        return address == 0 ? Socket.NO_ADDRESS : SocketCalls.readAddress(call, address, length);
    }

    private static IoVector vectorOf(Call call, ByteBuffer header) {
        return IoVector.ofArray(call.memory(), header.getLong(VECTOR_AT), header.getLong(VECTOR_LENGTH_AT));
    }
}
