package io.rdmasim.sim.host.verbs;

import static io.rdmasim.sim.host.verbs.Misuse.checked;

import io.rdmasim.api.Access;
import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.DeviceAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.MemoryWindow;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SharedReceiveQueue;
import io.rdmasim.sim.host.os.Cost;
import org.jspecify.annotations.Nullable;

/** A protection domain. */
public final class Pd extends Handle implements ProtectionDomain {
    static final int REMOTE_CHANGE = Access.REMOTE_WRITE | Access.REMOTE_ATOMIC;
    static final int REMOTE_ACCESS = REMOTE_CHANGE | Access.REMOTE_READ;

    static final int ANY_ACCESS = REMOTE_ACCESS | Access.LOCAL_WRITE | Access.MW_BIND;

    /** The largest region, which is the size of a process's address space. */
    private static final long MAX_REGION_BYTES = 1L << 47;

    Pd(VerbsContext context) {
        super(context, Resource.PD);
    }

    @Override
    public MemoryRegion regMr(long length, int access) {
        if (length <= 0 || length > MAX_REGION_BYTES) {
            throw new RdmaException(Errno.EINVAL, "a region cannot have " + length + " bytes");
        }
        long address = context.allocate(length);
        return register(
                length <= DenseMemory.MOST_BYTES ? new DenseMemory(address, (int) length) : new SparseMemory(address),
                address,
                length,
                access);
    }

    @Override
    public MemoryRegion regMr(MemoryRegion sameBytes, int access) {
        if (!(sameBytes instanceof Mr other) || other.context.thread != context.thread) {
            throw new RdmaException(Errno.EFAULT, "the memory is not this process's");
        }
        return register(other.memory, other.address(), other.length(), access);
    }

    /** Registers memory that the caller supplies at {@code address}, as the kernel does for ibv_reg_mr. */
    public Mr register(ProcessMemory memory, long address, long length, int access) {
        if ((access & ~ANY_ACCESS) != 0 || ((access & REMOTE_CHANGE) != 0 && (access & Access.LOCAL_WRITE) == 0)) {
            throw new RdmaException(
                    Errno.EINVAL, "unknown access flags, or remote writes or atomics without local write access");
        }
        context.thread.charge(Cost.REG_MR);
        return context.pin(PinnedMemory.pagesOf(address, length), () -> new Mr(this, memory, address, length, access));
    }

    @Override
    public MemoryWindow allocMw(MemoryWindow.Type type) {
        return new Mw(this, type);
    }

    @Override
    public AddressHandle createAh(AhAttributes attributes) {
        AdapterPort port = context.adapter.port(attributes.port());
        NeighbourLookup.failIfHopeless(context, attributes, 0);
        return new Ah(this, port.keep(port.resolve(attributes)), attributes.gid() == null ? 0 : attributes.gidIndex());
    }

    @Override
    public SharedReceiveQueue createSrq(int depth, int maxSge) {
        DeviceAttributes limits = context.attributes();
        checked("a shared receive queue's depth", depth, 1, limits.maxSrqWr());
        checked("maxSge", maxSge, 0, limits.maxSrqSge());
        return new Srq(this, new ReceiveQueue(context.adapter.queueSize(depth), Math.max(1, maxSge)));
    }

    @Override
    public QueuePair createQp(QpInit init) {
        QpCapacity granted = grant(init.capacity());
        Cq sendCq = context.own(Cq.class, init.sendCq());
        Cq recvCq = context.own(Cq.class, init.recvCq());
        SharedReceiveQueue shared = init.srq();
        Srq srq = shared == null ? null : context.own(Srq.class, shared);
        context.thread.charge(Cost.CREATE_QP);
        return new Qp(this, init.type(), granted, sendCq, recvCq, srq);
    }

    @Override
    public void deallocate() {
        free();
    }

    public Adapter adapter() {
        return context.adapter;
    }

    /** Returns the region in this domain that has the key and grants the access, or null. */
    @Nullable
    Mr region(int key, long address, long length, int access) {
        Mr region = context.adapter.keys.region(key);
        return region != null && region.grants(this, address, length, access) ? region : null;
    }

    /**
     * Checks the capacity asked for, and returns the one granted. In a software ring, inline data and the scatter list
     * share their space, so both limits grow to fill it.
     */
    private QpCapacity grant(QpCapacity wanted) {
        DeviceAttributes limits = context.attributes();
        checked("maxSend", wanted.maxSend(), 0, limits.maxQpWr());
        checked("maxRecv", wanted.maxRecv(), 0, limits.maxQpWr());
        checked("maxSendSge", wanted.maxSendSge(), 0, limits.maxSge());
        checked("maxRecvSge", wanted.maxRecvSge(), 0, limits.maxSge());
        checked("maxInlineData", wanted.maxInlineData(), 0, limits.maxInlineData());
        if (!context.adapter.has(Quirk.SOFTWARE_RINGS)) {
            return wanted;
        }
        int sgeBytes = 16;
        int room = Math.max(wanted.maxSendSge() * sgeBytes, wanted.maxInlineData());
        return new QpCapacity(wanted.maxSend(), wanted.maxRecv(), room / sgeBytes, wanted.maxRecvSge(), room);
    }
}
