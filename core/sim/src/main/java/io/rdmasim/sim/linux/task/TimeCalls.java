package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EFAULT;
import static io.rdmasim.sim.linux.Errnos.EINTR;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.CLOCK_GETRES;
import static io.rdmasim.sim.linux.SystemCall.CLOCK_GETTIME;
import static io.rdmasim.sim.linux.SystemCall.CLOCK_NANOSLEEP;
import static io.rdmasim.sim.linux.SystemCall.GETRUSAGE;
import static io.rdmasim.sim.linux.SystemCall.GETTIMEOFDAY;
import static io.rdmasim.sim.linux.SystemCall.NANOSLEEP;
import static io.rdmasim.sim.linux.SystemCall.TIME;
import static io.rdmasim.sim.linux.SystemCall.TIMES;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.Timespec;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;

/** The calls that sleep, and read the clocks that the shim does not answer itself. */
final class TimeCalls implements Subsystem {
    private static final int CLOCK_PROCESS_CPUTIME_ID = 2;
    private static final int CLOCK_THREAD_CPUTIME_ID = 3;

    /** A negative clock id names a process's or, with this bit, a thread's CPU time. Its inverted id lies above three bits. */
    private static final int PER_THREAD_BIT = 4;

    private static final int TIMER_ABSTIME = 1;
    private static final int RUSAGE_CHILDREN = -1;
    private static final int RUSAGE_THREAD = 1;
    private static final int RUSAGE_BYTES = 144;
    private static final long CLOCK_TICK = 10 * Time.MILLISECOND;

    @Override
    public void install(LinuxMachine machine) {
        machine.on(NANOSLEEP, call -> sleepFor(call, call.arg(0), call.arg(1)));
        machine.on(
                CLOCK_NANOSLEEP,
                call -> (call.intArg(1) & TIMER_ABSTIME) == 0
                        ? sleepFor(call, call.arg(2), call.arg(3))
                        : sleepUntil(call, Timespec.instant(call.memory(), call.arg(2), call.intArg(0))));
        TaskTable.on(machine, CLOCK_GETTIME, TimeCalls::clockGettime);
        machine.on(CLOCK_GETRES, call -> write(call, call.arg(1), Time.NANOSECOND, 0, Time.NANOSECOND));
        machine.on(
                GETTIMEOFDAY,
                call -> write(
                        call, call.arg(0), machine.now(), Timespec.startOf(Timespec.CLOCK_REALTIME), Time.MICROSECOND));
        machine.on(TIME, call -> {
            long seconds = Timespec.startOf(Timespec.CLOCK_REALTIME) + machine.now() / Time.SECOND;
            if (call.arg(0) != 0) {
                call.memory().writeLong(call.arg(0), seconds);
            }
            return seconds;
        });
        TaskTable.on(machine, TIMES, call -> {
            if (call.arg(0) != 0) {
                call.memory()
                        .write(
                                call.arg(0),
                                UserMemory.newStruct(4 * Long.BYTES)
                                        .putLong(call.process().cpuTime() / CLOCK_TICK));
            }
            return (Timespec.startOf(Timespec.CLOCK_MONOTONIC) * Time.SECOND + machine.now()) / CLOCK_TICK;
        });
        TaskTable.on(machine, GETRUSAGE, call -> {
            int who = call.intArg(0);
            call.memory()
                    .write(
                            call.arg(1),
                            usage(
                                    who == RUSAGE_CHILDREN
                                            ? 0
                                            : who == RUSAGE_THREAD
                                                    ? call.task.cpuTime()
                                                    : call.process().cpuTime()));
            return 0;
        });
    }

    /** Makes a {@code struct rusage} in which all the time is user time. */
    static ByteBuffer usage(long cpuTime) {
        return Timespec.put(UserMemory.newStruct(RUSAGE_BYTES), cpuTime, Time.MICROSECOND);
    }

    private static long sleepFor(Call call, long durationAddress, long remainderAddress) {
        require(durationAddress != 0, EFAULT);
        long deadline = Time.plus(call.startedAt(), Timespec.duration(call.memory(), durationAddress));
        call.onInterrupt(
                () -> write(call, remainderAddress, deadline - call.machine().now(), 0, Time.NANOSECOND) - EINTR);
        return sleepUntil(call, deadline);
    }

    private static long sleepUntil(Call call, long deadline) {
        if (call.machine().now() < deadline) {
            throw call.waitUntil(() -> false, deadline);
        }
        if (call.isFirstAttempt()) {
            call.foundNothing(NANOSLEEP);
        }
        return 0;
    }

    private static long clockGettime(TaskCall call) {
        int clock = call.intArg(0);
        require(call.arg(1) != 0, EFAULT);
        if (clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID) {
            return write(call, call.arg(1), call.machine().now(), Timespec.startOf(clock), Time.NANOSECOND);
        }
        int id = clock < 0 ? ~(clock >> 3) : 0;
        Task task = id == 0 ? call.task : call.process().job.table.tasks.get(id);
        if (task == null) {
            throw error(EINVAL);
        }
        boolean ofThread = clock == CLOCK_THREAD_CPUTIME_ID || (clock < 0 && (clock & PER_THREAD_BIT) != 0);
        return write(call, call.arg(1), ofThread ? task.cpuTime() : task.process.cpuTime(), 0, Time.NANOSECOND);
    }

    /** Writes a timespec or a timeval, unless the address is 0, and returns 0. */
    private static long write(Call call, long address, long time, long startSeconds, long unit) {
        if (address != 0) {
            ByteBuffer struct = Timespec.put(UserMemory.newStruct(Timespec.BYTES), time, unit);
            call.memory().write(address, struct.putLong(0, struct.getLong(0) + startSeconds));
        }
        return 0;
    }
}
