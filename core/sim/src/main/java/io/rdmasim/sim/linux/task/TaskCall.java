package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.E2BIG;
import static io.rdmasim.sim.linux.Errnos.EINTR;
import static io.rdmasim.sim.linux.Errnos.EMFILE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.Descriptors;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.RealThread;
import io.rdmasim.sim.linux.SystemCall;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request of a thread, from its first attempt to its answer. */
final class TaskCall implements Call {
    /** A real call that takes the place of the simulated one. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Passed(SystemCall number, long[] args) {}

    final Task task;
    final RealThread.Request request;

    /** The signal mask to restore when the call ends, if it has set one of its own. */
    OptionalLong savedMask = OptionalLong.empty();

    @Nullable
    Passed passed;

    LongSupplier interrupted = () -> -EINTR;
    boolean emptyPoll;

    private final long startedAt;
    private final NavigableMap<Integer, OpenFile> held = new TreeMap<>();
    private @Nullable Object state;
    private boolean first = true;
    private int scratchUsed;

    TaskCall(Task task, RealThread.Request request) {
        this.task = task;
        this.request = request;
        startedAt = machine().now();
    }

    void beginAnotherAttempt() {
        first = false;
        emptyPoll = false;
        scratchUsed = 0;
    }

    void dropFiles() {
        held.values().forEach(OpenFile::drop);
        held.clear();
    }

    @Override
    public SystemCall number() {
        return SystemCall.of(request.number()).orElseThrow();
    }

    @Override
    public long arg(int index) {
        return request.args()[index];
    }

    @Override
    public ProgramProcess process() {
        return task.process;
    }

    @Override
    public long startedAt() {
        return startedAt;
    }

    @Override
    public boolean isFirstAttempt() {
        return first;
    }

    @Override
    public <T> T state(Class<T> type, Supplier<T> initial) {
        if (state == null) {
            state = initial.get();
        }
        return requireNonNull(type.cast(state));
    }

    @Override
    public @Nullable OpenFile file(int descriptor) {
        return held.computeIfAbsent(descriptor, unused -> {
            OpenFile file = process().descriptors().get(descriptor);
            if (file != null) {
                file.retain();
            }
            return file;
        });
    }

    @Override
    public int install(OpenFile file, boolean closeOnExec) {
        file.retain();
        try {
            int readWrite = 2;
            long descriptor = execute(
                    SystemCall.OPEN,
                    scratch("/dev/null\0".getBytes(UTF_8)),
                    readWrite | (closeOnExec ? OpenFile.O_CLOEXEC : 0));
            if (descriptor >= Descriptors.LIMIT) {
                execute(SystemCall.CLOSE, descriptor);
                throw error(EMFILE);
            }
            require(descriptor >= 0, (int) -descriptor);
            process().descriptors().put((int) descriptor, file, closeOnExec);
            return (int) descriptor;
        } finally {
            file.drop();
        }
    }

    @Override
    public RuntimeException waitUntil(BooleanSupplier ready) {
        return new Wait(Wait.Kind.RESTARTABLE, ready, Time.NEVER);
    }

    @Override
    public RuntimeException waitUntil(BooleanSupplier ready, long deadline) {
        return new Wait(Wait.Kind.INTERRUPTIBLE, ready, deadline);
    }

    @Override
    public void onInterrupt(LongSupplier result) {
        interrupted = result;
    }

    @Override
    public void foundNothing(Object subject) {
        emptyPoll = true;
        long now = machine().now();
        if (task.polling.isBusyPolling(subject, machine().changes(), now)
                && first
                && !task.signals.isDeliverable()
                && !task.process.hasUsedRings()) {
            throw new Wait(Wait.Kind.POLLING, () -> true, task.polling.parkUntil(now));
        }
    }

    @Override
    public void raise(int signal) {
        process().signals.send(SignalInfo.fromKernel(signal), task);
    }

    @Override
    public void maskSignals(long mask) {
        if (savedMask.isEmpty()) {
            savedMask = OptionalLong.of(task.signals.mask());
        }
        task.signals.setMask(mask);
    }

    @Override
    public RuntimeException unsupported(String what, int errno) {
        process().unsupported(what);
        return error(errno);
    }

    @Override
    public long execute(SystemCall number, long... args) {
        return task.real().execute(number, args);
    }

    @Override
    public long pass(SystemCall number, long... args) {
        passed = new Passed(number, args);
        return 0;
    }

    @Override
    public long scratch(byte[] bytes) {
        require(bytes.length <= RealThread.SCRATCH_BYTES - scratchUsed, E2BIG);
        long address = task.real().scratch() + scratchUsed;
        memory().write(address, bytes);
        scratchUsed += (bytes.length + Long.BYTES - 1) & -Long.BYTES;
        return address;
    }
}
