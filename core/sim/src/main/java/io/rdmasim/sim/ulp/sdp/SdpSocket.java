package io.rdmasim.sim.ulp.sdp;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SocketOptions;
import io.rdmasim.api.Sockets;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.host.rdmacm.RdmaId;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.WorkQueues;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.ulp.sdp.SdpMessage.Kind;
import io.rdmasim.sim.ulp.socket.CmSocket;
import io.rdmasim.sim.ulp.socket.SocketTable;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An SDP socket. It handles the process's calls, wakes a blocked writer, and closes gracefully or by abort. */
public final class SdpSocket extends CmSocket {
    private static final int MAX_ADVERTS = 16;

    /** How long a closed socket waits for a silent peer, as tcp_fin_timeout. */
    private static final long LINGER = 60 * SECOND;

    private record Halves(SdpChannel channel, SdpSource source, SdpSink sink) {}

    private final AppProcess process;
    private final Driver driver;
    private final int number;
    private final Timer copying;
    private final Timer linger;

    private @Nullable SdpChannel preparedChannel;
    private @Nullable Halves halves;
    private long lastActive;
    private boolean writerSleeps;
    private boolean shutDown;
    private boolean disconnectQueued;
    private boolean disconnectDelivered;
    private boolean aborting;

    private SdpSocket(Table table, CmId id, SocketOptions options) {
        super(table, id, options);
        process = table.owner;
        driver = table.driver;
        number = table.made++;
        copying = driver.clock().timer(this::advance);
        linger = driver.clock().timer(() -> fail(Errno.ETIMEDOUT));
    }

    public static Sockets open(AppProcess process) {
        return new Table(process);
    }

    @Override
    public int send(ByteBuffer bytes) {
        requireWritable();
        debug(() -> "send state <1171> size <" + bytes.remaining() + "> flags <00000000>");
        int taken = halves().source.copyIn(bytes);
        writerSleeps = false;
        if (bytes.hasRemaining()) {
            process.busy(0, this::sleepUnlessRoom);
        }
        advance();
        return taken;
    }

    @Override
    public int receive(ByteBuffer buffer) {
        requireUsable();
        // The misspelling is the driver's own.
        debug(() -> "state <00001171> size <" + buffer.remaining() + "> pending <"
                + halves().sink.unreadBytes() + "> falgs <00000000>");
        int bytes = halves().sink.copyOut(buffer);
        if (bytes > 0) {
            long unused = copy(bytes);
        }
        advance();
        return bytes;
    }

    @Override
    public void sendAsync(ByteBuffer bytes, IntConsumer done) {
        requireWritable();
        halves().source.pin(notEmpty(bytes), done);
        advance();
    }

    @Override
    public void receiveAsync(ByteBuffer buffer, IntConsumer done) {
        requireUsable();
        halves().sink.post(notEmpty(buffer), done);
        if (isOpen()) {
            advance();
        } else {
            halves().sink.advance();
        }
    }

    @Override
    public void cancelSends() {
        requireUsable();
        halves().source.cancel();
        advance();
    }

    @Override
    public void cancelReceives() {
        requireUsable();
        halves().sink.cancel();
        advance();
    }

    @Override
    public void shutdown() {
        requireUsable();
        shutDown = true;
        writerSleeps = false;
        advance();
    }

    @Override
    protected QpCapacity capacity() {
        return QpCapacity.of(SdpChannel.SEND_DEPTH, SdpChannel.RECEIVE_DEPTH);
    }

    @Override
    protected byte[] prepare(boolean active) {
        preparedChannel = new SdpChannel(this, qp());
        Hello hello = new Hello(preparedChannel.posted(), MAX_ADVERTS);
        return active ? hello.encode(driver.ids().addressesOf(id())) : hello.encodeAck();
    }

    @Override
    protected void readPeerData(ByteBuffer peerData, boolean active) {
        Hello hello = Hello.decode(peerData, active);
        SdpChannel channel = requireNonNull(preparedChannel);
        channel.setInitialCredits(hello);
        halves = new Halves(
                channel, new SdpSource(this, channel, Math.max(1, hello.maxAdverts())), new SdpSink(this, channel));
    }

    @Override
    protected void completed(WorkCompletion completion) {
        lastActive = driver.clock().now();
        if (isClosed()) {
            linger.arm(LINGER);
        }
        if (completion.opcode() != WorkCompletion.Opcode.RECV) {
            halves().channel.sent(completion);
            return;
        }
        SdpMessage message = halves().channel.received(completion);
        if (message.kind() == Kind.ABORT) {
            fail(Errno.ECONNRESET);
        } else if (isForSource(message)) {
            halves().source.received(message);
        } else if (!message.isCreditUpdate()) {
            halves().sink.received(message);
        }
    }

    @Override
    protected void progress() {
        Halves both = halves();
        if (isClosed() && both.sink.hasUndelivered() && !aborting) {
            startClosing(true);
        }
        if (aborting) {
            return;
        }
        both.sink.advance();
        both.channel.refill(both.sink.unreadBytes());
        both.source.advance();
        if (shutDown && !disconnectQueued && both.source.waiting() == 0) {
            disconnectQueued = true;
            both.channel.queueSignalled(Kind.DISCONNECT, () -> disconnectDelivered = true);
        }
        if (both.channel.flushControl()) {
            both.channel.updateCredits(both.source.waiting() > 0);
        }
        if (writerSleeps && shouldWakeWriter()) {
            writerSleeps = false;
            tellWritable();
        }
        if (disconnectDelivered && both.sink.hasEnded()) {
            release();
        }
    }

    /** Once both sides have said Disconnect, the peer's DREQ is the last step of an orderly close. */
    @Override
    protected void connectionLost(Errno cause) {
        if (disconnectQueued && halves().sink.hasEnded() && cause == Errno.ECONNRESET) {
            halves().sink.advance();
            release();
        } else {
            fail(cause);
        }
    }

    @Override
    protected void startClosing(boolean abortive) {
        if (writerSleeps) {
            driver.recorder()
                    .observer()
                    .tally()
                    .evidence()
                    .add(sleepingWriter(driver.clock().now()));
            recordSleepingWriter();
            writerSleeps = false;
        }
        shutDown = true;
        linger.arm(LINGER);
        halves().sink.cancel();
        if (abortive) {
            aborting = true;
            halves().channel.queueSignalled(Kind.ABORT, this::release);
            // If the Abort cannot be sent now, only the DREQ tells the peer.
            if (!halves().channel.flushControl()) {
                release();
            }
        }
    }

    @Override
    protected boolean awaitsDrep() {
        return true;
    }

    private void recordSleepingWriter() {
        Recorder recorder = driver.recorder();
        EvidenceEvent.WriterAsleep writer = sleepingWriter(recorder.now());
        if (writer.idlePs() >= WorkQueues.STALL) {
            recorder.emit(new WaitEvent.Writer(
                    recorder.now(),
                    recorder.node(),
                    writer.idlePs(),
                    writer.credits(),
                    writer.free(),
                    writer.held(),
                    writer.unsignalled(),
                    writer.signalled() + writer.unsent(),
                    ((RdmaId) id()).side()));
        }
    }

    /** Returns whether {@code time} has come. If not, arranges for the socket to make progress at that time. */
    boolean hasReached(long time) {
        long wait = time - driver.clock().now();
        if (wait > 0) {
            copying.arm(wait);
        }
        return wait <= 0;
    }

    void count(Counter counter, int amount) {
        driver.recorder().observer().add(counter, amount);
    }

    /** Logs a debug line in the driver's format. 1171 is the driver's number for the ESTABLISHED state. */
    void debug(Supplier<String> line) {
        driver.recorder().debug(() -> "ib_sdp DATA: <" + number + "> <1171> " + line.get());
    }

    /** Blocks the writer after a partial send, unless completions during the copy have freed any room at all. */
    private void sleepUnlessRoom() {
        if (halves().source.room() > 0) {
            tellWritable();
        } else {
            writerSleeps = !shutDown;
        }
    }

    /**
     * Whether to wake a blocked writer. It waits until a third of the buffer is free, unless no completion is due that
     * could free more.
     */
    private boolean shouldWakeWriter() {
        SdpSource source = halves().source;
        boolean lastChance = halves().channel.signalled() == 0
                && !driver.ibDevice().adapter().has(Quirk.SDP_LAZY_WAKE_UP);
        return source.room() > 0 && (source.room() >= source.held() / 2 || lastChance);
    }

    private EvidenceEvent.WriterAsleep sleepingWriter(long now) {
        SdpChannel channel = halves().channel;
        SdpSource source = halves().source;

        return new EvidenceEvent.WriterAsleep(
                now,
                driver.ibDevice().node().id(),
                number,
                now - lastActive,
                channel.credits(),
                source.room(),
                source.held(),
                channel.unsignalled(),
                channel.signalled(),
                source.waiting());
    }

    private void requireWritable() {
        requireUsable();
        if (shutDown) {
            throw new RdmaException(Errno.EPIPE, "the socket is shut down for sending");
        }
    }

    private Halves halves() {
        return requireNonNull(halves);
    }

    private static boolean isForSource(SdpMessage message) {
        return switch (message.kind()) {
            case SEND_SM, RDMA_RD_COMPL, SINK_AVAIL, SINK_CANCEL -> true;
            case MODE_CHANGE -> SdpMode.isBySink(message);
            case HELLO, HELLO_ACK -> throw new RdmaException(Errno.EPROTO, "a Hello has come on an open connection");
            default -> false;
        };
    }

    private static ByteBuffer notEmpty(ByteBuffer buffer) {
        if (!buffer.hasRemaining()) {
            throw new RdmaException(Errno.EINVAL, "the buffer is empty");
        }
        return buffer;
    }

    /** A process's SDP sockets. The table outlives the process until all of them have closed. */
    private static final class Table extends SocketTable {
        final AppProcess owner;
        final Driver driver;
        int made;
        private boolean orphaned;

        Table(AppProcess process) {
            super(process);
            owner = process;
            driver = process.load("ib_sdp");
            driver.reportBy((time, totals) ->
                    withSleepingWriters().forEach(socket -> totals.evidence().add(socket.sleepingWriter(time))));
            driver.atRunEnd(() -> withSleepingWriters().forEach(SdpSocket::recordSleepingWriter));
            process.onExit(() -> {
                closeAll();
                orphaned = true;
                if (sockets().isEmpty()) {
                    emptied();
                }
            });
        }

        @Override
        protected CmId createId(CmEventHandler handler) {
            return driver.ids().createSdpId(handler);
        }

        @Override
        protected Device device() {
            return driver.device();
        }

        @Override
        protected ProtectionDomain pd() {
            return driver.pd();
        }

        @Override
        protected CmSocket newSocket(CmId id, SocketOptions options) {
            return new SdpSocket(this, id, options);
        }

        @Override
        protected void afterCosts(Runnable next) {
            driver.worker().busy(0, next);
        }

        @Override
        protected void emptied() {
            if (orphaned) {
                driver.unload();
            }
        }

        private Stream<SdpSocket> withSleepingWriters() {
            return sockets().stream()
                    .map(SdpSocket.class::cast)
                    .filter(socket -> socket.isOpen() && socket.writerSleeps);
        }
    }
}
