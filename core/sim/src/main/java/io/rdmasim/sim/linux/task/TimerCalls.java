package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.ALARM;
import static io.rdmasim.sim.linux.SystemCall.GETITIMER;
import static io.rdmasim.sim.linux.SystemCall.SETITIMER;
import static io.rdmasim.sim.linux.SystemCall.TIMER_CREATE;
import static io.rdmasim.sim.linux.SystemCall.TIMER_DELETE;
import static io.rdmasim.sim.linux.SystemCall.TIMER_GETTIME;
import static io.rdmasim.sim.linux.SystemCall.TIMER_SETTIME;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.IntervalTimer;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Signal;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.Timespec;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;

/** The calls on timers that send signals. */
final class TimerCalls implements Subsystem {
    private static final int ITIMER_REAL = 0;
    private static final int SIGEV_NONE = 1;
    private static final int SIGEV_THREAD_ID = 4;
    private static final int SIGEVENT_BYTES = 20;

    @Override
    public void install(LinuxMachine machine) {
        TaskTable.on(machine, ALARM, TimerCalls::alarm);
        TaskTable.on(machine, SETITIMER, TimerCalls::setitimer);
        TaskTable.on(machine, GETITIMER, call -> {
            call.memory().write(call.arg(1), realTimer(call).setting(Time.MICROSECOND));
            return 0;
        });
        TaskTable.on(machine, TIMER_CREATE, TimerCalls::create);
        TaskTable.on(machine, TIMER_SETTIME, call -> {
            ProcessTimers.PosixTimer posix = call.process().timers.get(call.intArg(0));
            posix.timer().set(call, posix.clockId());
            return 0;
        });
        TaskTable.on(machine, TIMER_GETTIME, call -> {
            call.memory()
                    .write(
                            call.arg(1),
                            call.process().timers.get(call.intArg(0)).timer().setting(Time.NANOSECOND));
            return 0;
        });
        TaskTable.on(machine, TIMER_DELETE, call -> {
            call.process().timers.delete(call.intArg(0));
            return 0;
        });
    }

    private static long alarm(TaskCall call) {
        IntervalTimer timer = call.process().timers.alarm;
        long left = timer.remaining();
        timer.set(Math.min(Integer.toUnsignedLong(call.intArg(0)), Time.NEVER / Time.SECOND) * Time.SECOND, 0);
        return left == 0 ? 0 : Math.max(1, Math.round(Time.toSeconds(left)));
    }

    private static IntervalTimer realTimer(TaskCall call) {
        if (call.intArg(0) != ITIMER_REAL) {
            throw call.unsupported("an interval timer on CPU time", EINVAL);
        }
        return call.process().timers.alarm;
    }

    private static long setitimer(TaskCall call) {
        IntervalTimer timer = realTimer(call);
        ByteBuffer old = timer.setting(Time.MICROSECOND);
        if (call.arg(1) == 0) {
            timer.set(0, 0);
        } else {
            timer.set(
                    Timespec.timeval(call.memory(), call.arg(1) + Timespec.BYTES),
                    Timespec.timeval(call.memory(), call.arg(1)));
        }
        if (call.arg(2) != 0) {
            call.memory().write(call.arg(2), old);
        }
        return 0;
    }

    private static long create(TaskCall call) {
        ProgramProcess process = call.process();
        ByteBuffer event = call.arg(1) == 0
                ? UserMemory.newStruct(SIGEVENT_BYTES).putInt(8, Signal.SIGALRM)
                : call.memory().struct(call.arg(1), SIGEVENT_BYTES);
        long value = event.getLong(0);
        int signal = event.getInt(8);
        int notify = event.getInt(12);
        Task target = notify == SIGEV_THREAD_ID ? process.job.table.tasks.get(event.getInt(16)) : null;
        require(notify == SIGEV_NONE || (signal >= 1 && signal <= Signal.LAST), EINVAL);
        require(notify != SIGEV_THREAD_ID || (target != null && target.process == process), EINVAL);
        call.memory().writeInt(call.arg(2), process.timers.create(call.intArg(0), id -> {
            if (notify != SIGEV_NONE) {
                process.signals.send(new SignalInfo(signal, SignalInfo.SI_TIMER, id, value), target);
            }
        }));
        return 0;
    }
}
