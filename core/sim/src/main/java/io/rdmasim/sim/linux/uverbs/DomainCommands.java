package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EFAULT;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Access;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.MemoryWindow;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.Mw;
import io.rdmasim.sim.host.verbs.Pd;
import io.rdmasim.sim.host.verbs.ProcessMemory;
import io.rdmasim.sim.linux.AdapterMemory;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.SystemCall;
import io.rdmasim.sim.linux.UserMemory;
import io.rdmasim.sim.wire.Payload;

/** The commands that create protection domains, and the regions, windows and address handles in them. */
final class DomainCommands {
    private static final long PAGE_MASK = UserMemory.PAGE_BYTES - 1;
    private static final int MS_ASYNC = 1;
    private static final int MADV_POPULATE_WRITE = 23;

    /** ZERO_BASED, HUGETLB and the optional flags, such as RELAXED_ORDERING. A driver may ignore them all. */
    private static final int IGNORED_ACCESS = 1 << 5 | 1 << 7 | 0x3ff << 20;

    /** A process's memory under a region's own addresses, which begin at its iova. */
    private record Shifted(ProcessMemory memory, long shift) implements ProcessMemory {
        @Override
        public Payload load(long address, int length) {
            return memory.load(address + shift, length);
        }

        @Override
        public void store(long address, Payload payload) {
            memory.store(address + shift, payload);
        }

        @Override
        public boolean holds(long address, long length, long pattern) {
            return memory.holds(address + shift, length, pattern);
        }
    }

    private DomainCommands() {}

    static void allocPd(UserContext context, Request request) {
        request.out.putInt(context.handles.add(context.verbs::allocPd));
    }

    static void regMr(UserContext context, Request request) {
        long start = request.in.getLong();
        long length = request.in.getLong();
        long iova = request.in.getLong();
        require(((start ^ iova) & PAGE_MASK) == 0, EINVAL);
        Pd pd = context.handles.get(request.in.getInt(), Pd.class);
        int access = request.in.getInt() & ~IGNORED_ACCESS;
        require(length > 0 && Long.compareUnsigned(start + length, start) > 0, EINVAL);
        requirePinnable(request.call, start, length, (access & ~Access.REMOTE_READ) != 0);
        ProcessMemory memory = new Shifted(new AdapterMemory(request.call.process()), start - iova);
        int handle = context.handles.add(() -> pd.register(memory, iova, length, access));
        Mr region = context.handles.get(handle, Mr.class);
        request.out.putInt(handle).putInt(region.lkey()).putInt(region.rkey());
    }

    static void allocMw(UserContext context, Request request) {
        require(context.rings != null, EOPNOTSUPP);
        Pd pd = context.handles.get(request.in.getInt(), Pd.class);
        int type = request.in.get();
        require(type == 1 || type == 2, EINVAL);
        int handle =
                context.handles.add(() -> pd.allocMw(type == 1 ? MemoryWindow.Type.TYPE_1 : MemoryWindow.Type.TYPE_2));
        request.out.putInt(handle).putInt(context.handles.get(handle, Mw.class).rkey());
    }

    static void createAh(UserContext context, Request request) {
        AhEncoding.skip(request.in, Long.BYTES);
        Pd pd = context.handles.get(request.in.getInt(), Pd.class);
        AhEncoding.skip(request.in, Integer.BYTES);
        request.requireDriverRoom(context.rings == null ? 0 : Integer.BYTES);
        AhAttributes address = NeighbourWait.resolve(context, request.call, AhEncoding.getAhAttr(request.in), 0);
        int handle = context.handles.add(() -> pd.createAh(address));
        request.out.putInt(handle);
        if (context.rings != null) {
            request.append(UserMemory.newStruct(Integer.BYTES).putInt(RxeSendQueue.numberOfAh(handle)));
        }
    }

    /** Fails as pinning would: if any page of the range is not mapped, or if its first must be writable and is not. */
    private static void requirePinnable(Call call, long start, long length, boolean writable) {
        long page = start & ~PAGE_MASK;
        require(call.execute(SystemCall.MSYNC, page, start - page + length, MS_ASYNC) == 0, EFAULT);
        if (writable && call.execute(SystemCall.MADVISE, page, 1, MADV_POPULATE_WRITE) != 0) {
            // A real kernel before 5.14 refuses this advice even for no bytes, and so cannot tell.
            require(call.execute(SystemCall.MADVISE, page, 0, MADV_POPULATE_WRITE) != 0, EFAULT);
        }
    }
}
