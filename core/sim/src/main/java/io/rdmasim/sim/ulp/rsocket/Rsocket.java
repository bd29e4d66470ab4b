package io.rdmasim.sim.ulp.rsocket;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.SocketOptions;
import io.rdmasim.api.Sockets;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.ulp.socket.CmSocket;
import io.rdmasim.sim.ulp.socket.SocketTable;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An rsocket: the process's calls, the control messages, and the in-band close. Each WRITE's wr_id equals its immediate
 * data.
 */
public final class Rsocket extends CmSocket {
    private static final int QUEUE_ENTRIES = 384;
    private static final int CONTROL_ENTRIES = 4;
    private static final int PRIVATE_DATA_BYTES = 40;
    private static final byte VERSION = 1;

    /** The flag for a list of mapped buffers after the target list. That list is always empty here. */
    private static final byte HAS_IOMAP = 2;

    private record Halves(RsSender sender, RsReceiver receiver) {}

    private final int ringBytes;
    private @Nullable Halves halves;
    private int controlsInFlight;
    private boolean shutDown;
    private boolean toldPeer;
    private boolean peerShutDown;
    private boolean peerGone;
    private boolean lost;
    private boolean writerWaits;

    private Rsocket(SocketTable table, CmId id, SocketOptions options) {
        super(table, id, options);
        ringBytes = options.bufferBytes();
    }

    public static Sockets open(AppProcess process) {
        return new Table(process);
    }

    /** Builds a zero-length WRITE that only carries immediate data. */
    static SendRequest bare(int message) {
        return SendRequest.write(message, 0, 0).withImmediate(message);
    }

    @Override
    public int send(ByteBuffer bytes) {
        requireUsable();
        if (shutDown || peerGone) {
            throw new RdmaException(Errno.EPIPE, "the socket is shut down for sending");
        }
        int taken = halves().sender.send(bytes);
        long unused = copy(taken);
        writerWaits = bytes.hasRemaining();
        return taken;
    }

    @Override
    public int receive(ByteBuffer buffer) {
        requireUsable();
        int bytes = halves().receiver.read(buffer);
        long unused = copy(bytes);
        advance();
        return bytes == 0 && buffer.hasRemaining() && peerShutDown ? -1 : bytes;
    }

    @Override
    public void sendAsync(ByteBuffer bytes, IntConsumer done) {
        throw unsupported();
    }

    @Override
    public void receiveAsync(ByteBuffer buffer, IntConsumer done) {
        throw unsupported();
    }

    @Override
    public void cancelSends() {
        throw unsupported();
    }

    @Override
    public void cancelReceives() {
        throw unsupported();
    }

    @Override
    public void shutdown() {
        requireUsable();
        shutDown = true;
        advance();
    }

    @Override
    protected QpCapacity capacity() {
        return new QpCapacity(QUEUE_ENTRIES, QUEUE_ENTRIES, 2, 1, RsSender.INLINE_BYTES);
    }

    @Override
    protected byte[] prepare(boolean active) {
        halves = new Halves(
                new RsSender(this, qp(), ringBytes, QUEUE_ENTRIES - CONTROL_ENTRIES),
                new RsReceiver(this, ringBytes, QUEUE_ENTRIES));
        IntStream.range(0, QUEUE_ENTRIES).forEach(unused -> qp().postRecv(0));
        ByteBuffer data = ByteBuffer.allocate(PRIVATE_DATA_BYTES)
                .put(VERSION)
                .put(HAS_IOMAP)
                .putChar((char) QUEUE_ENTRIES)
                .putInt(0);
        return halves.receiver
                .half(0)
                .write(halves.sender.targetList().write(data))
                .array();
    }

    @Override
    protected void readPeerData(ByteBuffer peerData, boolean active) {
        Target list = Target.read(peerData.position(8));
        if (peerData.get(0) != VERSION || list.length() <= 0) {
            throw new RdmaException(Errno.EPROTO, "the peer is not an rsocket");
        }
        halves().receiver.begin(list);
        halves().sender.begin(Target.read(peerData), peerData.getChar(2));
    }

    @Override
    protected void completed(WorkCompletion completion) {
        if (completion.opcode() == WorkCompletion.Opcode.RDMA_WRITE) {
            int message = (int) completion.wrId();
            if (RsMessage.operation(message) == RsMessage.DATA) {
                halves().sender.sent(message);
            } else {
                controlsInFlight--;
            }
        } else {
            qp().postRecv(0);
            received(completion.word());
        }
    }

    @Override
    protected void progress() {
        while (halves().receiver.owesUpdate() && !peerShutDown && !isClosed() && controlsInFlight < CONTROL_ENTRIES) {
            sendControl(halves().receiver.update());
        }
        if (shutDown && !toldPeer && !peerGone && controlsInFlight < CONTROL_ENTRIES) {
            toldPeer = true;
            sendControl(bare(isClosed() || peerShutDown ? RsMessage.DISCONNECT : RsMessage.SHUTDOWN));
        }
        if (writerWaits && (peerGone || halves().sender.canSend())) {
            writerWaits = false;
            tellWritable();
        }
        if (isClosed()
                && (peerGone
                        || (toldPeer && controlsInFlight == 0 && halves().sender.isIdle()))) {
            release();
        }
    }

    /**
     * Handles the loss of the connection. The library never answers a DREQ, since rsocket.c never calls
     * rdma_disconnect. Its id waits in DREQ_RCVD until the process closes the socket.
     */
    @Override
    protected void connectionLost(Errno cause) {
        if (isClosed() || !(peerGone || (peerShutDown && shutDown))) {
            fail(cause);
        }
        lost = true;
    }

    @Override
    protected void startClosing(boolean abortive) {
        // After a mere SHUTDOWN the peer may still be sending, and has to be stopped.
        toldPeer &= peerShutDown;
        shutDown = true;
        if (abortive || lost) {
            release();
        }
    }

    @Override
    protected boolean awaitsDrep() {
        return false;
    }

    private void received(int message) {
        if (RsMessage.operation(message) == RsMessage.DATA) {
            halves().receiver.arrived(message);
            tellReadable();
        } else if (RsMessage.operation(message) == RsMessage.CREDITS) {
            halves().sender.creditsReach(RsMessage.number(message));
        } else if (message == RsMessage.DISCONNECT || message == RsMessage.SHUTDOWN) {
            peerShutDown = true;
            peerGone |= message == RsMessage.DISCONNECT;
            tellReadable();
        }
    }

    private void sendControl(SendRequest request) {
        controlsInFlight++;
        qp().postSend(request);
    }

    private Halves halves() {
        return requireNonNull(halves);
    }

    private static RdmaException unsupported() {
        return new RdmaException(Errno.EOPNOTSUPP, "rsockets have no asynchronous calls");
    }

    private static final class Table extends SocketTable {
        private record Domain(Device device, ProtectionDomain pd) {}

        private final AppProcess owner;
        private @Nullable Domain domain;

        Table(AppProcess process) {
            super(process);
            owner = process;
        }

        @Override
        protected CmId createId(CmEventHandler handler) {
            CmId id = owner.createId(handler);
            id.bindAddr(owner.address());
            return id;
        }

        @Override
        protected Device device() {
            return owner.device();
        }

        @Override
        protected ProtectionDomain pd() {
            if (domain == null || domain.device != device()) {
                domain = new Domain(device(), device().allocPd());
            }
            return domain.pd;
        }

        @Override
        protected CmSocket newSocket(CmId id, SocketOptions options) {
            return new Rsocket(this, id, options);
        }

        @Override
        protected void afterCosts(Runnable next) {
            owner.busy(0, next);
        }
    }
}
