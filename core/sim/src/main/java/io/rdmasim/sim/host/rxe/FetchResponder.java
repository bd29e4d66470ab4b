package io.rdmasim.sim.host.rxe;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.QpAttr;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.host.nic.PacketSource;
import io.rdmasim.sim.host.nic.RateLimiter;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Syndrome;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Serves READs and atomics, and remembers the last few so that it can answer their duplicates: a READ by reading again,
 * an atomic with its first result.
 */
final class FetchResponder extends PacketSource {
    /** A responder resource. */
    private record Served(Packet request, int packets, long oldValue) {
        boolean covers(Packet duplicate, int mtu) {
            int index = Psn.distance(duplicate.psn, request.psn);
            long skipped = (long) index * mtu;
            return duplicate.opcode == request.opcode
                    && duplicate.rkey == request.rkey
                    && index >= 0
                    && index < packets
                    && duplicate.remoteAddress == request.remoteAddress + skipped
                    && duplicate.dmaLength <= request.dmaLength - skipped;
        }
    }

    /** A response that waits for the port. */
    private static final class Owed {
        final int psn;
        final int msn;
        int syndrome = Syndrome.ACK;

        @Nullable
        Served served;

        /** The request, or the duplicate, that says what to read. */
        @Nullable
        Packet read;

        @Nullable
        Payload snapshot;

        boolean replay;
        int sent;

        Owed(int psn, int msn) {
            this.psn = psn;
            this.msn = msn;
        }

        int lastPsn() {
            return served == null ? psn : Psn.plus(served.request.psn, served.packets - 1L);
        }
    }

    private final Qp qp;
    private final ArrayDeque<Served> resources = new ArrayDeque<>(1);
    private final ArrayDeque<Owed> owed = new ArrayDeque<>(1);

    FetchResponder(Qp qp) {
        this.qp = qp;
    }

    static Packet response(Qp qp, Opcode opcode, int psn, int syndrome, int msn) {
        Packet response = qp.paths().newPacket(opcode, psn);
        if (opcode.hasAeth()) {
            response.syndrome = syndrome;
            response.msn = msn;
        }
        return response;
    }

    boolean isBusy() {
        return !owed.isEmpty();
    }

    RequestOutcome serve(Packet request, int msn) {
        boolean atomic = request.opcode.isAtomic();
        int access = atomic ? Access.REMOTE_ATOMIC : Access.REMOTE_READ;
        int limit = qp.get(QpAttr.MAX_DEST_RD_ATOMIC);
        if ((qp.accessFlags() & access) == 0) {
            return RequestOutcome.invalid(qp, Check.QP_ACCESS, access, qp.accessFlags());
        }
        if (inService() >= limit) {
            return RequestOutcome.invalid(qp, Check.RESPONDER_RESOURCES, inService() + 1, limit);
        }
        if (request.dmaLength < 0) {
            return RequestOutcome.invalid(
                    qp, Check.MESSAGE_LENGTH, Integer.toUnsignedLong(request.dmaLength), Integer.MAX_VALUE);
        }
        if (atomic && request.remoteAddress % SendWqe.ATOMIC_BYTES != 0) {
            return RequestOutcome.invalid(qp, Check.ALIGNMENT, request.remoteAddress, 0);
        }
        int length = atomic ? SendWqe.ATOMIC_BYTES : request.dmaLength;
        Mr region = qp.remoteRegion(request.rkey, request.remoteAddress, length, access);
        // A READ of no bytes needs no key (check_rkey in rxe_resp.c).
        if (region == null && length > 0) {
            qp.events().keyRefused(request.rkey, request.remoteAddress, length, access);
            return RequestOutcome.ACCESS_VIOLATION;
        }
        Served served = new Served(
                request, Segmenter.packetsFor(qp, length), atomic ? execute(request, requireNonNull(region)) : 0);
        resources.add(served);
        while (resources.size() > limit) {
            resources.remove();
        }
        owe(request, served, msn, false);
        return RequestOutcome.ACCEPTED;
    }

    /**
     * Answers a duplicate READ or atomic. The peer is resending from that PSN, so the responses queued from there on
     * are discarded, except NAKs. A duplicate whose responder resource has been reused is dropped (duplicate_request in
     * rxe_resp.c).
     */
    void replay(Packet duplicate, int msn) {
        for (Served served : resources) {
            if (served.covers(duplicate, qp.pathMtu())) {
                owed.removeIf(response ->
                        Psn.distance(response.lastPsn(), duplicate.psn) >= 0 && Syndrome.isAck(response.syndrome));
                owe(duplicate, served, msn, true);
            }
        }
    }

    void acknowledge(int psn, int syndrome, int msn) {
        Owed response = new Owed(psn, msn);
        response.syndrome = syndrome;
        owed.add(response);
    }

    void resume() {
        qp.port().transmitter().ring(this);
    }

    void discard() {
        owed.clear();
    }

    @Override
    protected double staticRate() {
        return qp.paths().staticRate();
    }

    @Override
    protected int priority() {
        return qp.paths().priority();
    }

    @Override
    protected @Nullable RateLimiter limiter() {
        return qp.paths().limiter();
    }

    @Override
    protected @Nullable Packet nextPacket() {
        Owed next = owed.peek();
        if (next == null) {
            return null;
        }
        if (next.read != null) {
            return nextOfRead(next, next.read);
        }
        owed.remove();
        if (next.served == null) {
            return response(qp, Opcode.RC_ACKNOWLEDGE, next.psn, next.syndrome, next.msn);
        }
        Packet response = response(qp, Opcode.RC_ATOMIC_ACKNOWLEDGE, next.psn, Syndrome.ACK, next.msn);
        response.atomic = new Packet.Atomic(next.served.oldValue, 0);
        return response;
    }

    /**
     * Makes a READ's next response. Unless there is a snapshot, memory is read as each packet leaves, so a later WRITE
     * that is not fenced can show in the data (read_reply in rxe_resp.c).
     */
    private Packet nextOfRead(Owed reply, Packet read) {
        int mtu = qp.pathMtu();
        int offset = reply.sent * mtu;
        int length = Math.min(mtu, read.dmaLength - offset);
        int psn = Psn.plus(reply.psn, reply.sent++);
        Payload data = reply.snapshot != null ? reply.snapshot.slice(offset, length) : load(read, offset, length);
        if (data == null) {
            qp.events().keyRefused(read.rkey, read.remoteAddress + offset, length, Access.REMOTE_READ);
            RcEvents.refused(qp, read, RequestOutcome.ACCESS_VIOLATION);
            discard();
            qp.fail(AsyncEvent.Type.QP_ACCESS_ERR);
            return response(qp, Opcode.RC_ACKNOWLEDGE, psn, Syndrome.NAK_REMOTE_ACCESS, reply.msn);
        }
        boolean last = offset + length == read.dmaLength;
        if (last) {
            owed.remove();
        }
        boolean first = qp.adapter().has(Quirk.REPLAYS_READ_WITHOUT_FIRST)
                ? psn == requireNonNull(reply.served).request.psn
                : offset == 0;
        Packet response = response(qp, Opcode.readResponse(first, last), psn, Syndrome.ACK, reply.msn);
        response.payload = data;
        return response;
    }

    /** Reads part of a READ's data. Returns null if the R_Key no longer allows the access (rxe_recheck_mr). */
    private @Nullable Payload load(Packet read, int offset, int length) {
        Mr region = qp.remoteRegion(read.rkey, read.remoteAddress + offset, length, Access.REMOTE_READ);
        return length == 0 ? Payload.EMPTY : region == null ? null : region.load(read.remoteAddress + offset, length);
    }

    private void owe(Packet request, Served served, int msn, boolean replay) {
        Owed response = new Owed(request.psn, msn);
        response.served = served;
        response.replay = replay;
        if (!request.opcode.isAtomic()) {
            response.read = request;
            response.snapshot =
                    qp.adapter().has(Quirk.SERVES_READS_AT_ONCE) ? load(request, 0, request.dmaLength) : null;
        }
        owed.add(response);
        resume();
    }

    private long inService() {
        return qp.adapter().has(Quirk.SERVES_READS_AT_ONCE)
                ? 0
                : owed.stream()
                        .filter(response -> response.served != null && !response.replay)
                        .count();
    }

    /** Executes an atomic operation, and returns the old value. */
    private static long execute(Packet request, Mr region) {
        Packet.Atomic operands = requireNonNull(request.atomic);
        long old = Words.decode(region.load(request.remoteAddress, SendWqe.ATOMIC_BYTES));
        if (request.opcode == Opcode.RC_FETCH_ADD) {
            region.store(request.remoteAddress, Words.encode(old + operands.data()));
        } else if (old == operands.compare()) {
            region.store(request.remoteAddress, Words.encode(operands.data()));
        }
        return old;
    }
}
