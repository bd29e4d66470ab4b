package io.rdmasim.sim.linux;

import static io.rdmasim.sim.linux.Errnos.EAGAIN;
import static io.rdmasim.sim.linux.Errnos.EBADF;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.util.Objects.requireNonNull;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A system call in progress.
 *
 * <p>A handler returns the call's result, or throws {@link SystemCallException} or the model's {@code RdmaException} to
 * fail it. A call that cannot finish yet throws what {@link #waitUntil} returns. It is then executed again from its start,
 * so it must wait before it changes anything, or keep its progress in {@link #state}.
 */
public interface Call {
    SystemCall number();

    /** Returns an argument, counting from 0. */
    long arg(int index);

    default int intArg(int index) {
        return (int) arg(index);
    }

    LinuxProcess process();

    default LinuxMachine machine() {
        return process().machine();
    }

    default UserMemory memory() {
        return process().memory();
    }

    /** The time at which the call was first executed. Timeouts count from it. */
    long startedAt();

    boolean isFirstAttempt();

    /** Returns an object that lasts as long as the call, through all its attempts. */
    <T> T state(Class<T> type, Supplier<T> initial);

    /**
     * Returns the simulated file behind a descriptor, or null if the descriptor is closed or belongs to a real file. The
     * call keeps the file until it ends, even if another thread closes the descriptor.
     */
    @Nullable
    OpenFile file(int descriptor);

    /** Tells whether a descriptor is open, on a real file or a simulated one. The shim's descriptors count as closed. */
    default boolean isOpen(int descriptor) {
        return descriptor < Descriptors.LIMIT && execute(SystemCall.FCNTL, descriptor, Descriptors.F_GETFD) >= 0;
    }

    /** Returns a descriptor's file if it is of this type. Otherwise the call fails with {@code errno}. */
    default <T extends OpenFile> T file(int descriptor, Class<T> type, int errno) {
        OpenFile file = file(descriptor);
        require(type.isInstance(file), descriptor < 0 ? EBADF : errno);
        return requireNonNull(type.cast(file));
    }

    /** Gives a file the lowest free descriptor. If that fails, a file that has no other holder is released. */
    int install(OpenFile file, boolean closeOnExec);

    /** Gives a new file a descriptor, with the O_NONBLOCK and O_CLOEXEC of {@code flags}. */
    default int installWithFlags(OpenFile file, int flags) {
        file.setNonBlocking((flags & OpenFile.O_NONBLOCK) != 0);
        return install(file, (flags & OpenFile.O_CLOEXEC) != 0);
    }

    /** Gives two new files descriptors, or neither, and writes those at {@code address}, as pipe and socketpair do. */
    default void installPair(OpenFile first, OpenFile second, int flags, long address) {
        // A bad pointer must fail the call before it has taken descriptors.
        memory().writeLong(address, 0);
        int descriptor = installWithFlags(first, flags);
        orClose(descriptor, () -> memory().writeInt(address + Integer.BYTES, installWithFlags(second, flags)));
        memory().writeInt(address, descriptor);
    }

    /** Runs the rest of a call that has installed a descriptor, and closes that again if the call fails. */
    default void orClose(int descriptor, Runnable rest) {
        try {
            rest.run();
        } catch (SystemCallException e) {
            process().descriptors().close(descriptor);
            execute(SystemCall.CLOSE, descriptor);
            throw e;
        }
    }

    /**
     * Returns the exception that puts the thread to sleep until {@code ready} holds. The condition is tested whenever a file
     * of the machine has {@linkplain OpenFile#changed changed}, so it must be cheap and change nothing. After a signal
     * handler with SA_RESTART the call begins again; after any other it fails with EINTR.
     */
    RuntimeException waitUntil(BooleanSupplier ready);

    /**
     * Like {@link #waitUntil(BooleanSupplier)}, but the call is also executed again at {@code deadline}, which may be
     * {@code Time.NEVER}. A signal handler always makes it fail with EINTR.
     */
    RuntimeException waitUntil(BooleanSupplier ready, long deadline);

    /** Sets what the call returns if a signal handler interrupts its wait, such as the bytes written so far. */
    void onInterrupt(LongSupplier result);

    /**
     * Declares that the call has polled {@code subject} and found it not ready. If the thread is busy-polling, this
     * throws to park it until the machine changes, and the call is then executed again.
     */
    void foundNothing(Object subject);

    /** Returns the exception for a file that is not ready: EAGAIN if the call must not block, or else a wait. */
    default RuntimeException wouldBlock(OpenFile file, boolean nonBlocking, BooleanSupplier ready) {
        if (nonBlocking || file.isNonBlocking()) {
            foundNothing(file);
            return error(EAGAIN);
        }
        return waitUntil(ready);
    }

    /** Sends a signal to the calling thread. */
    void raise(int signal);

    /** Blocks exactly these signals until the call ends, as ppoll does. */
    void maskSignals(long mask);

    /** Returns the exception for something that is not simulated. It tells the user, and fails the call with {@code errno}. */
    RuntimeException unsupported(String what, int errno);

    /** Has the thread make a real system call, and returns its result, which is negative for an errno. */
    long execute(SystemCall number, long... args);

    /** Leaves the rest of the call to the real kernel, with these arguments. The handler returns what this returns. */
    long pass(SystemCall number, long... args);

    /** Leaves the call to the real kernel as it is. */
    default long pass() {
        return pass(number(), arg(0), arg(1), arg(2), arg(3), arg(4), arg(5));
    }

    /** Copies bytes to memory that the program does not use, for a real call's argument, and returns their address. */
    long scratch(byte[] bytes);
}
