package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.UserMemory;

/** An eventfd: a counter that writes raise and reads empty. */
final class EventFd extends OpenFile {
    private static final int EFD_SEMAPHORE = 1;

    /** The largest count, as an unsigned number. */
    private static final long MAX_COUNT = -2;

    private final boolean semaphore;
    private long count;

    private EventFd(LinuxMachine machine, long count, boolean semaphore) {
        super(machine);
        this.count = count;
        this.semaphore = semaphore;
    }

    static long open(Call call, int flags) {
        return call.installWithFlags(
                new EventFd(call.machine(), Integer.toUnsignedLong(call.intArg(0)), (flags & EFD_SEMAPHORE) != 0),
                flags);
    }

    @Override
    public long read(Call call, IoVector buffers) {
        require(buffers.length() >= Long.BYTES, EINVAL);
        if (count == 0) {
            throw call.wouldBlock(this, false, () -> count != 0);
        }
        long taken = semaphore ? 1 : count;
        buffers.scatter(0, UserMemory.newStruct(Long.BYTES).putLong(taken).array());
        count -= taken;
        changed();
        return Long.BYTES;
    }

    @Override
    public long write(Call call, IoVector data) {
        require(data.length() >= Long.BYTES, EINVAL);
        long added =
                UserMemory.newStruct(Long.BYTES).put(data.gather(0, Long.BYTES)).getLong(0);
        require(added != -1, EINVAL);
        if (!hasRoomFor(added)) {
            throw call.wouldBlock(this, false, () -> hasRoomFor(added));
        }
        count += added;
        changed();
        return Long.BYTES;
    }

    @Override
    public int poll() {
        return (count != 0 ? POLLIN : 0) | (hasRoomFor(1) ? POLLOUT : 0);
    }

    private boolean hasRoomFor(long added) {
        return Long.compareUnsigned(added, MAX_COUNT - count) <= 0;
    }
}
