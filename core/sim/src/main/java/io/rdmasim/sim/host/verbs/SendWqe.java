package io.rdmasim.sim.host.verbs;

import static io.rdmasim.sim.host.verbs.Misuse.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Errno;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.SendRequest.Flag;
import io.rdmasim.api.SendRequest.Operation;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.Payload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An entry of a send queue: a request that has passed the checks of posting. The transport numbers its packets. */
public final class SendWqe {
    public static final int ATOMIC_BYTES = Long.BYTES;

    public final SendRequest request;

    /** The number of the request's first packet, counted from the QP's first. A local request has no packets. */
    public long firstPacket;

    public long lastPacket;

    /** How many READs and atomics were posted to the QP before this request, including completed ones. */
    public int fetchesBefore;

    public boolean started;

    /** The error, if the request cannot be carried out. It completes with this status after all earlier requests. */
    public @Nullable WcStatus localError;

    @Nullable
    SendWqe next;

    long postedAt;

    private final int length;
    private @Nullable Payload inline;
    private @Nullable Ah address;
    private int windowKey;

    /** Creates an entry, and throws for a request that the library would refuse to post. */
    SendWqe(Qp qp, SendRequest request) {
        this.request = request;
        Adapter adapter = qp.adapter();
        long total = lengthOf(request.buffers(), qp.capacity().maxSendSge());
        if (!suits(qp.type())) {
            throw new RdmaException(Errno.EINVAL, "the request does not suit a queue pair of type " + qp.type());
        }
        require(!isAtomic() || total == ATOMIC_BYTES, "an atomic's result has 8 bytes");
        require(
                !isAtomic() || !adapter.has(Quirk.CHECKS_ALIGNMENT_EARLY) || remote().address() % ATOMIC_BYTES == 0,
                "an atomic's address is a multiple of 8");
        length = (int) Math.min(total, adapter.model().maxMessageBytes() + 1L);
        if (length > adapter.model().maxMessageBytes()) {
            localError = WcStatus.LOC_LEN_ERR;
            qp.events().failed(Check.MESSAGE_LENGTH, total, adapter.model().maxMessageBytes());
        }
        if (request.has(Flag.INLINE)) {
            require(
                    carriesData() && total <= qp.capacity().maxInlineData(),
                    "too long to be inline, or neither a SEND nor a WRITE");
            inline = Payload.concat(
                    request.buffers().stream().map(qp.context::readInlineData).toList());
        }
        if (request.target() instanceof SendRequest.Datagram datagram) {
            address = qp.context.own(Ah.class, datagram.address());
            if (address.pd != qp.pd()) {
                localError = WcStatus.LOC_QP_OP_ERR;
                qp.events().failed(Check.ADDRESS_DOMAIN);
            }
        } else if (request.target() instanceof SendRequest.Binding binding) {
            Mr unused = qp.context.own(Mr.class, binding.region());
            windowKey = qp.context.own(Mw.class, binding.window()).nextKey();
        }
    }

    /** Creates an entry that stands for a request which makes no sense to the adapter. */
    SendWqe(long wrId, WcStatus error) {
        request = SendRequest.send(wrId);
        length = 0;
        localError = error;
    }

    public @Nullable SendWqe next() {
        return next;
    }

    public int length() {
        return length;
    }

    public SendRequest.Remote remote() {
        return (SendRequest.Remote) requireNonNull(request.target());
    }

    /** Returns the path of a datagram. Other requests have none. */
    public Path path() {
        return address().path;
    }

    Ah address() {
        return requireNonNull(address);
    }

    /** A READ or an atomic: only its own response can complete it. */
    public boolean isFetch() {
        return request.operation() == Operation.READ || isAtomic();
    }

    public boolean isAtomic() {
        return request.operation() == Operation.COMPARE_SWAP || request.operation() == Operation.FETCH_ADD;
    }

    /** A bind or an invalidation, which sends nothing. */
    public boolean isLocal() {
        return !carriesData() && !isFetch();
    }

    /** Reads part of the request's data. Returns null if an L_Key is invalid. */
    public @Nullable Payload gather(Qp qp, int offset, int count) {
        return inline != null ? inline.slice(offset, count) : Dma.gather(qp, request.buffers(), offset, count);
    }

    /** Carries out a local request, and notes its failure. */
    public void execute(Qp qp) {
        boolean done = request.target() instanceof SendRequest.Binding binding
                ? ((Mw) binding.window()).bind(qp, windowKey, binding)
                : qp.invalidate(request.word(), false);
        if (!done) {
            boolean binds = request.operation() == Operation.BIND_MW;
            localError = binds ? WcStatus.MW_BIND_ERR : WcStatus.LOC_QP_OP_ERR;
            qp.events().failedForKey(binds ? Check.BIND : Check.INVALIDATE, binds ? windowKey : request.word());
        }
    }

    static long lengthOf(List<Sge> buffers, int maxSge) {
        require(buffers.size() <= maxSge, "more buffers than the queue was made for");
        long length = 0;
        for (int i = 0; i < buffers.size(); i++) {
            Sge buffer = buffers.get(i);
            require(buffer.length() >= 0, "a buffer has a negative length");
            length += buffer.length();
        }
        return length;
    }

    private boolean carriesData() {
        return request.operation() == Operation.SEND || request.operation() == Operation.WRITE;
    }

    private boolean suits(QpType type) {
        boolean immediate = request.has(Flag.WITH_IMMEDIATE);
        return (type == QpType.UD) == (request.target() instanceof SendRequest.Datagram)
                && (type == QpType.RC || !isFetch())
                && (!immediate || carriesData())
                && (!request.has(Flag.WITH_INVALIDATE)
                        || (type == QpType.RC && request.operation() == Operation.SEND && !immediate));
    }
}
