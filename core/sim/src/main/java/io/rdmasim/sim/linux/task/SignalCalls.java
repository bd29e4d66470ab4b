package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EAGAIN;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ESRCH;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.KILL;
import static io.rdmasim.sim.linux.SystemCall.PAUSE;
import static io.rdmasim.sim.linux.SystemCall.RT_SIGACTION;
import static io.rdmasim.sim.linux.SystemCall.RT_SIGPENDING;
import static io.rdmasim.sim.linux.SystemCall.RT_SIGPROCMASK;
import static io.rdmasim.sim.linux.SystemCall.RT_SIGQUEUEINFO;
import static io.rdmasim.sim.linux.SystemCall.RT_SIGSUSPEND;
import static io.rdmasim.sim.linux.SystemCall.RT_SIGTIMEDWAIT;
import static io.rdmasim.sim.linux.SystemCall.SIGALTSTACK;
import static io.rdmasim.sim.linux.SystemCall.SIGNALFD4;
import static io.rdmasim.sim.linux.SystemCall.TGKILL;
import static io.rdmasim.sim.linux.SystemCall.TKILL;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Signal;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.Timespec;
import java.util.List;

/** The calls that handle, block, send and wait for signals. */
final class SignalCalls implements Subsystem {
    private static final int SIG_BLOCK = 0;
    private static final int SIG_UNBLOCK = 1;
    private static final int SIG_SETMASK = 2;

    @Override
    public void install(LinuxMachine machine) {
        TaskTable.on(machine, RT_SIGACTION, SignalCalls::sigaction);
        TaskTable.on(machine, RT_SIGPROCMASK, SignalCalls::sigprocmask);
        TaskTable.on(machine, RT_SIGPENDING, SignalCalls::sigpending);
        TaskTable.on(machine, RT_SIGTIMEDWAIT, SignalCalls::sigtimedwait);
        TaskTable.on(machine, RT_SIGSUSPEND, call -> {
            call.maskSignals(call.memory().readLong(call.arg(0)));
            return pause(call);
        });
        TaskTable.on(machine, PAUSE, SignalCalls::pause);
        TaskTable.on(machine, KILL, SignalCalls::kill);
        TaskTable.on(machine, TKILL, call -> toThread(call, call.intArg(0), call.intArg(1)));
        TaskTable.on(machine, TGKILL, call -> toThread(call, call.intArg(1), call.intArg(2)));
        TaskTable.on(machine, RT_SIGQUEUEINFO, SignalCalls::sigqueue);
        TaskTable.on(machine, SIGNALFD4, SignalFd::open);
        // Every handler runs on the shim's own signal stack, so that is the one to report and to keep.
        machine.on(SIGALTSTACK, call -> call.pass(SIGALTSTACK, 0, call.arg(1)));
    }

    private static long sigaction(TaskCall call) {
        int signal = call.intArg(0);
        require(signal >= 1 && signal <= Signal.LAST, EINVAL);
        ProcessSignals signals = call.process().signals;
        SignalAction old = signals.action(signal);
        if (call.arg(1) != 0) {
            require(signal != Signal.SIGKILL && signal != Signal.SIGSTOP, EINVAL);
            signals.setAction(signal, SignalAction.of(call.memory().struct(call.arg(1), SignalAction.BYTES)));
        }
        if (call.arg(2) != 0) {
            call.memory().write(call.arg(2), old.toStruct());
        }
        return 0;
    }

    private static long sigprocmask(TaskCall call) {
        long old = call.task.signals.mask();
        if (call.arg(1) != 0) {
            long set = call.memory().readLong(call.arg(1));
            call.task.signals.setMask(
                    switch (call.intArg(0)) {
                        case SIG_BLOCK -> old | set;
                        case SIG_UNBLOCK -> old & ~set;
                        case SIG_SETMASK -> set;
                        default -> throw error(EINVAL);
                    });
        }
        if (call.arg(2) != 0) {
            call.memory().writeLong(call.arg(2), old);
        }
        return 0;
    }

    private static long sigpending(TaskCall call) {
        call.memory().writeLong(call.arg(0), call.task.signals.pendingSet() & call.task.signals.mask());
        return 0;
    }

    private static long pause(TaskCall call) {
        throw call.waitUntil(() -> false, Time.NEVER);
    }

    private static long sigtimedwait(TaskCall call) {
        ThreadSignals signals = call.task.signals;
        long wanted = call.memory().readLong(call.arg(0)) & ~ThreadSignals.UNBLOCKABLE;
        SignalInfo info = signals.take(wanted);
        if (info == null) {
            long deadline = Time.plus(call.startedAt(), Timespec.duration(call.memory(), call.arg(2)));
            require(call.machine().now() < deadline, EAGAIN);
            throw call.waitUntil(() -> (signals.pendingSet() & wanted) != 0, deadline);
        }
        if (call.arg(1) != 0) {
            call.memory().write(call.arg(1), info.toSiginfo());
        }
        return info.signal();
    }

    private static long kill(TaskCall call) {
        ProgramProcess self = call.process();
        int pid = call.intArg(0);
        int signal = checked(call.intArg(1));
        List<ProgramProcess> targets = self.job.table.processes.values().stream()
                .filter(other -> pid > 0
                        ? other.pid() == pid
                        : pid == -1 ? other != self : other.group == (pid == 0 ? self.group : -pid))
                .toList();
        require(!targets.isEmpty(), ESRCH);
        if (signal != 0) {
            targets.forEach(
                    target -> target.signals.send(new SignalInfo(signal, SignalInfo.SI_USER, self.pid(), 0), null));
        }
        return 0;
    }

    private static long sigqueue(TaskCall call) {
        ProgramProcess target = call.process().find(call.intArg(0));
        if (target == null) {
            throw error(ESRCH);
        }
        if (checked(call.intArg(1)) != 0) {
            target.signals.send(
                    SignalInfo.fromSiginfo(call.intArg(1), call.memory().struct(call.arg(2), SignalInfo.BYTES)), null);
        }
        return 0;
    }

    private static long toThread(TaskCall call, int tid, int signal) {
        Task target = call.process().job.table.tasks.get(tid);
        if (target == null) {
            throw error(ESRCH);
        }
        if (checked(signal) != 0) {
            target.process.signals.send(
                    new SignalInfo(signal, SignalInfo.SI_TKILL, call.process().pid(), 0), target);
        }
        return 0;
    }

    private static int checked(int signal) {
        require(signal >= 0 && signal <= Signal.LAST, EINVAL);
        return signal;
    }
}
