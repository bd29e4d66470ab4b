package io.rdmasim.sim.ulp.sdp;

import io.rdmasim.api.Access;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.ulp.sdp.SdpMessage.Kind;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayDeque;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives a socket's SDP messages on its QP. It tracks their sequence numbers and credits, and chooses which
 * sends are signalled.
 */
final class SdpChannel {
    /** The size of the send buffer, and also the receive window for bytes that wait to be read. */
    static final int WINDOW_BYTES = 262_144;

    static final int SEND_DEPTH = 64;

    /** The receive queue holds a full window, and two spare receives for {@link #flushControl}. */
    static final int RECEIVE_DEPTH = WINDOW_BYTES / SdpMessage.BUFFER_BYTES + 2;

    /** The credits needed to send data, because the last two are reserved for control messages. */
    private static final int DATA_CREDITS = 3;

    private static final int UPDATE_GAP = 8;
    private static final int MOST_UNSIGNALLED = 15;

    private record Control(
            Kind kind, Payload body, @Nullable Runnable delivered) {}

    private record Posted(
            long wrId, boolean signalled, @Nullable SdpMessage message, Runnable retired) {}

    private final SdpSocket socket;
    private final QueuePair qp;
    private final Mr sendBuffers;
    private final Mr receiveBuffers;
    private final ArrayDeque<Control> control = new ArrayDeque<>(2);
    private final ArrayDeque<Posted> unretired = new ArrayDeque<>();

    private long sendsPosted;
    private long receivesPosted;
    private int unsignalledInARow;
    private int signalled;
    private int lastSent;
    private int lastReceived;
    private int credits;
    private int posted;

    /** The credits that the peer has left, by what it was last told. */
    private int advertised;

    private boolean lastWasUpdate;

    SdpChannel(SdpSocket socket, QueuePair qp) {
        this.socket = socket;
        this.qp = qp;
        sendBuffers = socket.register((long) SEND_DEPTH * SdpMessage.BUFFER_BYTES, 0);
        receiveBuffers = socket.register((long) RECEIVE_DEPTH * SdpMessage.BUFFER_BYTES, Access.LOCAL_WRITE);
        refill(0);
        advertised = posted;
    }

    int posted() {
        return posted;
    }

    int credits() {
        return credits;
    }

    /** Returns how many signalled sends have not completed yet. */
    int signalled() {
        return signalled;
    }

    /** Returns how many unsignalled sends follow the last signalled one. Only a later completion can retire them. */
    int unsignalled() {
        return unsignalledInARow;
    }

    void setInitialCredits(Hello hello) {
        credits = hello.bufs();
    }

    boolean canPost() {
        return unretired.size() < SEND_DEPTH;
    }

    /**
     * Sends the queued control messages, and returns whether a Data or a SrcAvail may follow. It must not overtake
     * them.
     */
    boolean canSendData() {
        return flushControl() && credits >= DATA_CREDITS && canPost();
    }

    void sendData(Kind kind, Payload body, Runnable retired) {
        send(kind, body, false, retired);
    }

    void queue(Kind kind, Payload body) {
        control.add(new Control(kind, body, null));
    }

    void queueSignalled(Kind kind, Runnable delivered) {
        control.add(new Control(kind, Payload.EMPTY, delivered));
    }

    /**
     * Sends queued control messages, and returns whether none is left. The last credit may only be spent on a message
     * that announces a new receive.
     */
    boolean flushControl() {
        while (!control.isEmpty() && credits > 0 && canPost()) {
            if (credits == 1 && posted == advertised) {
                if (posted == RECEIVE_DEPTH) {
                    break;
                }
                postReceive();
            }
            Control next = control.remove();
            send(next.kind, next.body, next.delivered != null, next.delivered == null ? () -> {} : next.delivered);
        }
        return control.isEmpty();
    }

    /** Sends an empty Data message, if the peer is short of credits and nothing else is about to tell it. */
    void updateCredits(boolean dataWaits) {
        boolean low = advertised < DATA_CREDITS && posted > advertised;
        // Two sides whose windows are both closed would otherwise answer each other's updates for ever.
        boolean futile = lastWasUpdate && posted <= DATA_CREDITS && advertised > 0;
        if (control.isEmpty()
                && !futile
                && (low || (posted - advertised > UPDATE_GAP && !dataWaits))
                && credits > 0
                && canPost()) {
            send(Kind.DATA, Payload.EMPTY, false, () -> {});
        }
    }

    /**
     * Posts a signalled READ or WRITE, which {@code request} builds from its wr_id. {@code done} runs when it
     * completes.
     */
    void transfer(LongFunction<SendRequest> request, Runnable done) {
        post(request.apply(sendsPosted), true, null, done);
    }

    void refill(int unreadBytes) {
        while (posted < Math.max(DATA_CREDITS - 1, (WINDOW_BYTES - unreadBytes) / SdpMessage.BUFFER_BYTES)) {
            postReceive();
        }
    }

    SdpMessage received(WorkCompletion completion) {
        SdpMessage message = SdpMessage.decode(receiveBuffers.load(
                receiveBuffers.address() + slot(completion.wrId(), RECEIVE_DEPTH), completion.byteLength()));
        socket.debug(message::asReceived);
        SdpMessage.require(message.seq() == ++lastReceived, "a message is out of sequence");
        posted--;
        advertised--;
        credits = message.bufs() - (lastSent - message.ack());
        lastWasUpdate = message.isCreditUpdate();
        return message;
    }

    /** Retires a completed send, and the unsignalled sends before it. */
    void sent(WorkCompletion completion) {
        while (!unretired.isEmpty() && unretired.element().wrId <= completion.wrId()) {
            Posted done = unretired.remove();
            signalled -= done.signalled ? 1 : 0;
            if (done.message != null) {
                socket.debug(done.message::asSent);
            }
            done.retired.run();
        }
    }

    private void send(Kind kind, Payload body, boolean mustSignal, Runnable retired) {
        credits--;
        advertised = posted;
        SdpMessage message = new SdpMessage(kind, posted, ++lastSent, lastReceived, body);
        Payload bytes = message.encode();
        Sge buffer = sendBuffers.sge(slot(sendsPosted, SEND_DEPTH), bytes.length());
        sendBuffers.store(buffer.address(), bytes);
        post(
                SendRequest.send(sendsPosted, buffer),
                mustSignal || unsignalledInARow == MOST_UNSIGNALLED,
                message,
                retired);
    }

    private void post(SendRequest request, boolean signal, @Nullable SdpMessage message, Runnable retired) {
        unretired.add(new Posted(sendsPosted++, signal, message, retired));
        signalled += signal ? 1 : 0;
        unsignalledInARow = signal ? 0 : unsignalledInARow + 1;
        qp.postSend(signal ? request : request.unsignalled());
    }

    private void postReceive() {
        long wrId = receivesPosted++;
        posted++;
        socket.debug(() -> "POST RECV BUFF wrid <" + wrId + "> of <" + SdpMessage.BUFFER_BYTES + "> bytes.");
        qp.postRecv(wrId, receiveBuffers.sge(slot(wrId, RECEIVE_DEPTH), SdpMessage.BUFFER_BYTES));
    }

    private static long slot(long wrId, int depth) {
        return wrId % depth * SdpMessage.BUFFER_BYTES;
    }
}
