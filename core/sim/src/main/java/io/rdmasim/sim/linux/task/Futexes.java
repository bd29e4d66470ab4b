package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EAGAIN;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOSYS;
import static io.rdmasim.sim.linux.Errnos.ETIMEDOUT;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.FUTEX;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.Timespec;
import io.rdmasim.sim.linux.UserMemory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The machine's futexes. Waiters are woken in the order in which they came. */
final class Futexes implements Subsystem {
    private static final int FUTEX_WAIT = 0;
    private static final int FUTEX_WAKE = 1;
    private static final int FUTEX_WAIT_BITSET = 9;
    private static final int FUTEX_WAKE_BITSET = 10;
    private static final int FUTEX_PRIVATE_FLAG = 128;
    private static final int FUTEX_CLOCK_REALTIME = 256;
    private static final int ANY = -1;
    private static final int PAGE_MASK = UserMemory.PAGE_BYTES - 1;

    /** A futex as one thread names it. */
    private record Word(Task task, long address, boolean shared, int bits) {
        boolean wakes(Word waiter) {
            if ((bits & waiter.bits) == 0) {
                return false;
            }
            if (task.process == waiter.task.process) {
                return address == waiter.address;
            }
            return shared
                    && waiter.shared
                    && ((address ^ waiter.address) & PAGE_MASK) == 0
                    && identity().isPresent()
                    && identity().equals(waiter.identity());
        }

        private Optional<String> identity() {
            return task.process.memory().real().sharedIdentity(address);
        }
    }

    private final Map<Task, Word> waiters = new LinkedHashMap<>();

    @Override
    public void install(LinuxMachine machine) {
        TaskTable.on(machine, FUTEX, this::futex);
    }

    void forget(Task task) {
        waiters.remove(task);
    }

    /** Wakes a thread that is joining one which has exited. */
    void wakeJoiner(Task exited, long address) {
        wake(new Word(exited, address, false, ANY), 1);
    }

    private long futex(TaskCall call) {
        int flags = call.intArg(1);
        int operation = flags & ~(FUTEX_PRIVATE_FLAG | FUTEX_CLOCK_REALTIME);
        boolean hasBits = operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAKE_BITSET;
        Word word = new Word(call.task, call.arg(0), (flags & FUTEX_PRIVATE_FLAG) == 0, hasBits ? call.intArg(5) : ANY);
        require(word.bits != 0 && word.address % Integer.BYTES == 0, EINVAL);
        int clock = (flags & FUTEX_CLOCK_REALTIME) != 0 ? Timespec.CLOCK_REALTIME : Timespec.CLOCK_MONOTONIC;
        return switch (operation) {
            case FUTEX_WAIT ->
                await(call, word, Time.plus(call.startedAt(), Timespec.duration(call.memory(), call.arg(3))));
            case FUTEX_WAIT_BITSET -> await(call, word, Timespec.instant(call.memory(), call.arg(3), clock));
            case FUTEX_WAKE, FUTEX_WAKE_BITSET -> wake(word, call.intArg(2));
            default -> throw call.unsupported("the futex operation " + operation, ENOSYS);
        };
    }

    private long await(TaskCall call, Word word, long deadline) {
        if (call.isFirstAttempt()) {
            require(call.memory().readInt(word.address) == call.intArg(2), EAGAIN);
            waiters.put(call.task, word);
        } else if (!waiters.containsKey(call.task)) {
            return 0;
        }
        if (call.machine().now() >= deadline) {
            forget(call.task);
            throw error(ETIMEDOUT);
        }
        throw call.arg(3) == 0 ? call.waitUntil(() -> false) : call.waitUntil(() -> false, deadline);
    }

    private int wake(Word word, int most) {
        List<Task> woken = waiters.values().stream()
                .filter(word::wakes)
                .limit(Math.max(1, most))
                .map(Word::task)
                .toList();
        woken.forEach(this::forget);
        woken.forEach(Task::wake);
        return woken.size();
    }
}
