package io.rdmasim.sim.linux;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENODEV;
import static io.rdmasim.sim.linux.Errnos.ENOTTY;
import static io.rdmasim.sim.linux.Errnos.ESPIPE;
import static io.rdmasim.sim.linux.Errnos.error;

import org.jspecify.annotations.Nullable;

/** A simulated file that is open, as the kernel's {@code struct file}. Several descriptors and processes may share it. */
public abstract class OpenFile {
    public static final int POLLIN = 0x1;
    public static final int POLLPRI = 0x2;
    public static final int POLLOUT = 0x4;
    public static final int POLLERR = 0x8;
    public static final int POLLHUP = 0x10;
    public static final int POLLRDHUP = 0x2000;

    /** Flags of open, which socket, eventfd and their like share. */
    public static final int O_NONBLOCK = 0x800;

    public static final int O_CLOEXEC = 0x80000;

    protected final LinuxMachine machine;
    private boolean nonBlocking;
    private int holders;
    private boolean released;
    private long changes;
    private @Nullable LinuxProcess owner;

    protected OpenFile(LinuxMachine machine) {
        this.machine = machine;
    }

    /** Handles read and readv. */
    public long read(Call call, IoVector buffers) {
        throw error(EINVAL);
    }

    /** Handles write and writev. */
    public long write(Call call, IoVector data) {
        throw error(EINVAL);
    }

    /** Returns the poll events that hold now. It must change nothing. */
    public int poll() {
        return 0;
    }

    public long ioctl(Call call, int request, long argument) {
        throw error(ENOTTY);
    }

    /** Handles mmap, whose arguments are the call's. */
    public long mmap(Call call) {
        throw error(ENODEV);
    }

    public long seek(long offset, int whence) {
        throw error(ESPIPE);
    }

    public FileType type() {
        return FileType.DEVICE;
    }

    /** Runs when the last holder has gone. It does not run when the machine crashes. */
    protected void release() {}

    /** Announces that what {@link #poll} returns, or what a call waits for, may have changed. */
    public final void changed() {
        changes++;
        machine.changed();
    }

    /** Counts the changes so far, for edge-triggered epoll. */
    public long changes() {
        return changes;
    }

    public final boolean isNonBlocking() {
        return nonBlocking;
    }

    public final void setNonBlocking(boolean wanted) {
        nonBlocking = wanted;
    }

    /** The process that F_SETOWN has named, which gets SIGURG. */
    public final @Nullable LinuxProcess owner() {
        return owner;
    }

    public final void setOwner(@Nullable LinuxProcess process) {
        owner = process;
    }

    public final void retain() {
        holders++;
    }

    public final void drop() {
        if (--holders == 0 && !released) {
            released = true;
            release();
        }
    }

    public final boolean isReleased() {
        return released;
    }
}
