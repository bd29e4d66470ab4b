package io.rdmasim.sim.ulp.collective;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Gid;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.NeighbourLookup;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.wire.Payload;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.agrona.collections.IntArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * One end of a link: an RC queue pair and a buffer of slots. As in NCCL's IB transport, data flows one way, as RDMA WRITEs
 * with immediate data, and the receiver writes back when slots are free. A slow receiver therefore causes no RNR NAKs.
 */
final class Connection {
    /** NCCL has 8 slots on each channel, and puts two channels on an adapter. */
    private static final int SLOTS = 16;
    /** How many slots one credit frees. */
    private static final int CREDIT = SLOTS / 2;
    /** As in ncclIbQpRtr. */
    private static final int HOP_LIMIT = 255;

    final Link link;
    final Nic nic;
    final Lane lane;
    final boolean sends;

    private final AppContext process;
    private final CollectiveJob.QpSettings settings;
    private final int slotBytes;
    private final OptionalInt gidIndex;
    private final QueuePair qp;
    /** The lengths of the slices that have arrived and have not been taken. */
    private final IntArrayQueue arrived = new IntArrayQueue();

    private @Nullable Mr buffer;
    private Message.@Nullable QpInfo peer;
    /** How many slices have been sent or taken. */
    private long slices;
    /** For how many of those a credit has been received or sent. */
    private long credited;

    private int outstanding;
    private long outstandingSince;

    /** Makes the queue pair, which the adapter then owns. */
    Connection(AppContext process, CollectiveJob.QpSettings settings, Link link, Nic nic, Lane lane, int slotBytes) {
        this.process = process;
        this.settings = settings;
        this.link = link;
        this.nic = nic;
        this.lane = lane;
        this.slotBytes = Math.max(1, slotBytes);
        sends = nic.rank == link.via();
        gidIndex = nic.gidIndex(settings.gidIndex());
        qp = nic.pd.createQp(QpInit.of(QpType.RC, nic.cq, QpCapacity.of(SLOTS, receiveDepth())));
        nic.connections.put(qp.number(), this);
    }

    /** Returns the rank whose adapter has the other end. */
    int peerRank() {
        return sends ? link.to() : link.via();
    }

    Side side() {
        return ((Qp) qp).side();
    }

    /** Registers the buffer, takes the queue pair to INIT, and returns what the other machine must know. */
    Message.QpInfo prepare(int peerMachine) {
        buffer = (Mr) nic.pd.regMr((long) SLOTS * slotBytes, Access.LOCAL_WRITE | Access.REMOTE_WRITE);
        qp.modify(QpAttributes.to(QpState.INIT)
                .set(QpAttr.PORT, nic.port)
                .set(QpAttr.PKEY_INDEX, settings.pkeyIndex())
                .set(QpAttr.ACCESS_FLAGS, Access.REMOTE_WRITE));
        for (int i = 0; i < receiveDepth(); i++) {
            qp.postRecv(0);
        }
        Gid gid = gidIndex.isPresent() ? nic.gid(gidIndex.getAsInt()) : Gid.ZERO;
        return new Message.QpInfo(
                peerMachine,
                link,
                nic.device.port(nic.port).lid(),
                gid,
                qp.number(),
                mtu(),
                buffer.address(),
                buffer.rkey());
    }

    void setPeer(Message.QpInfo info) {
        peer = info;
    }

    /** Looks the peer's MAC up, as ibv_modify_qp does on RoCE. {@code then} takes the failure, if there is one. */
    void awaitPath(Consumer<Optional<RdmaException>> then) {
        AhAttributes path = path();
        NeighbourLookup.await(
                nic.adapter(),
                path,
                qp.number(),
                answered -> then.accept(answered ? Optional.empty() : Optional.of(NeighbourLookup.timedOut(path))));
    }

    /** Takes the queue pair to RTS. NCCL starts every PSN at 0. */
    void connect() {
        qp.modify(QpAttributes.to(QpState.RTR)
                .path(path())
                .set(QpAttr.DEST_QPN, peer().qpn())
                .set(QpAttr.RQ_PSN, 0)
                .set(QpAttr.PATH_MTU, Math.min(mtu(), peer().mtu()))
                .set(QpAttr.MAX_DEST_RD_ATOMIC, 1)
                .set(QpAttr.MIN_RNR_TIMER, settings.minRnrTimer()));
        qp.modify(QpAttributes.to(QpState.RTS)
                .set(QpAttr.SQ_PSN, 0)
                .set(QpAttr.TIMEOUT, settings.timeout())
                .set(QpAttr.RETRY_CNT, settings.retryCount())
                .set(QpAttr.RNR_RETRY, settings.rnrRetry())
                .set(QpAttr.MAX_QP_RD_ATOMIC, 1));
    }

    boolean canSend() {
        return slices - credited < SLOTS && outstanding < SLOTS;
    }

    /** Sends a slice whose bytes are the start of a pattern. */
    void send(long pattern, int length) {
        long offset = nextSlot();
        buffer().store(buffer().address() + offset, Payload.pattern(pattern, 0, length));
        Sge[] data = length == 0 ? new Sge[0] : new Sge[] {buffer().sge(offset, length)};
        post(SendRequest.write(0, peer().buffer() + offset, peer().rkey(), data).withImmediate(length));
    }

    boolean hasSlice() {
        return !arrived.isEmpty();
    }

    /** Takes the next slice out of its slot, and tells whether it has this length and these bytes. */
    boolean take(long pattern, int length) {
        long offset = nextSlot();
        boolean intact = arrived.pollInt() == length
                && buffer().load(buffer().address() + offset, length).equals(Payload.pattern(pattern, 0, length));
        giveCredit();
        return intact;
    }

    /** Whether the peer has yet to acknowledge something that was posted. */
    boolean awaitsAck() {
        return outstanding > 0;
    }

    /** When the wait for the next acknowledgement began. */
    long awaitsAckSince() {
        return outstandingSince;
    }

    /** Takes a successful completion. */
    void completed(WorkCompletion completion) {
        if (completion.opcode() != WorkCompletion.Opcode.RECV_RDMA_WITH_IMM) {
            outstanding--;
            outstandingSince = process.now();
            giveCredit();
            return;
        }
        qp.postRecv(0);
        if (sends) {
            credited += CREDIT;
        } else {
            arrived.addInt(completion.word());
        }
    }

    void close() {
        qp.destroy();
        if (buffer != null) {
            buffer.deregister();
        }
    }

    private void giveCredit() {
        while (!sends && slices - credited >= CREDIT && outstanding < SLOTS) {
            credited += CREDIT;
            post(SendRequest.write(0, peer().buffer(), peer().rkey()).withImmediate(CREDIT));
        }
    }

    private void post(SendRequest request) {
        qp.postSend(request);
        if (outstanding++ == 0) {
            outstandingSince = process.now();
        }
    }

    private long nextSlot() {
        return slices++ % SLOTS * slotBytes;
    }

    private int receiveDepth() {
        return sends ? SLOTS / CREDIT : SLOTS;
    }

    private int mtu() {
        return Math.min(
                settings.mtu().orElse(Integer.MAX_VALUE),
                nic.device.port(nic.port).activeMtu());
    }

    private AhAttributes path() {
        return gidIndex.isPresent()
                ? AhAttributes.global(nic.port, peer().lid(), peer().gid(), gidIndex.getAsInt())
                        .withHopLimit(HOP_LIMIT)
                        .withTrafficClass(settings.trafficClass())
                : AhAttributes.local(nic.port, peer().lid());
    }

    private Message.QpInfo peer() {
        return requireNonNull(peer);
    }

    private Mr buffer() {
        return requireNonNull(buffer);
    }
}
