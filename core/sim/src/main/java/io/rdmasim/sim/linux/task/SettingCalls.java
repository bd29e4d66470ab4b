package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOSYS;
import static io.rdmasim.sim.linux.Errnos.EPERM;
import static io.rdmasim.sim.linux.SystemCall.ARCH_PRCTL;
import static io.rdmasim.sim.linux.SystemCall.GETPRIORITY;
import static io.rdmasim.sim.linux.SystemCall.GETRLIMIT;
import static io.rdmasim.sim.linux.SystemCall.GET_MEMPOLICY;
import static io.rdmasim.sim.linux.SystemCall.IOPRIO_GET;
import static io.rdmasim.sim.linux.SystemCall.IOPRIO_SET;
import static io.rdmasim.sim.linux.SystemCall.MBIND;
import static io.rdmasim.sim.linux.SystemCall.MEMBARRIER;
import static io.rdmasim.sim.linux.SystemCall.MEMFD_CREATE;
import static io.rdmasim.sim.linux.SystemCall.MLOCK;
import static io.rdmasim.sim.linux.SystemCall.MLOCK2;
import static io.rdmasim.sim.linux.SystemCall.MLOCKALL;
import static io.rdmasim.sim.linux.SystemCall.MOVE_PAGES;
import static io.rdmasim.sim.linux.SystemCall.MSYNC;
import static io.rdmasim.sim.linux.SystemCall.MUNLOCK;
import static io.rdmasim.sim.linux.SystemCall.MUNLOCKALL;
import static io.rdmasim.sim.linux.SystemCall.OPENAT2;
import static io.rdmasim.sim.linux.SystemCall.PIDFD_OPEN;
import static io.rdmasim.sim.linux.SystemCall.PRCTL;
import static io.rdmasim.sim.linux.SystemCall.PRLIMIT64;
import static io.rdmasim.sim.linux.SystemCall.RSEQ;
import static io.rdmasim.sim.linux.SystemCall.SCHED_GETPARAM;
import static io.rdmasim.sim.linux.SystemCall.SCHED_GETSCHEDULER;
import static io.rdmasim.sim.linux.SystemCall.SCHED_GET_PRIORITY_MAX;
import static io.rdmasim.sim.linux.SystemCall.SCHED_GET_PRIORITY_MIN;
import static io.rdmasim.sim.linux.SystemCall.SCHED_SETAFFINITY;
import static io.rdmasim.sim.linux.SystemCall.SCHED_SETPARAM;
import static io.rdmasim.sim.linux.SystemCall.SCHED_SETSCHEDULER;
import static io.rdmasim.sim.linux.SystemCall.SETPRIORITY;
import static io.rdmasim.sim.linux.SystemCall.SETRLIMIT;
import static io.rdmasim.sim.linux.SystemCall.SET_MEMPOLICY;
import static io.rdmasim.sim.linux.SystemCall.SET_ROBUST_LIST;
import static io.rdmasim.sim.linux.SystemCall.SHMAT;
import static io.rdmasim.sim.linux.SystemCall.SHMCTL;
import static io.rdmasim.sim.linux.SystemCall.SHMDT;
import static io.rdmasim.sim.linux.SystemCall.SHMGET;
import static io.rdmasim.sim.linux.SystemCall.UMASK;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;
import java.util.stream.Stream;

/** The calls by which a program tunes its scheduling, memory and limits. Few of them mean anything in simulated time. */
final class SettingCalls implements Subsystem {
    private static final int PR_SET_PDEATHSIG = 1;
    private static final int PR_GET_DUMPABLE = 3;
    private static final int PR_SET_DUMPABLE = 4;
    private static final int PR_SET_NAME = 15;
    private static final int PR_GET_NAME = 16;
    private static final int PR_CAPBSET_READ = 23;
    private static final int PR_SET_TIMERSLACK = 29;
    private static final int PR_SET_NO_NEW_PRIVS = 38;
    private static final int PR_SET_THP_DISABLE = 41;
    private static final int PR_SET_VMA = 0x53564d41;
    private static final int PR_SET_PTRACER = 0x59616d61;
    private static final int ARCH_SET_GS = 0x1001;

    /** What getpriority returns for a nice value of 0. */
    private static final int NORMAL_PRIORITY = 20;

    @Override
    public void install(LinuxMachine machine) {
        TaskTable.on(
                machine,
                PRLIMIT64,
                call -> call.process().limits.exchange(call.memory(), call.intArg(1), call.arg(2), call.arg(3)));
        TaskTable.on(
                machine,
                GETRLIMIT,
                call -> call.process().limits.exchange(call.memory(), call.intArg(0), 0, call.arg(1)));
        TaskTable.on(
                machine,
                SETRLIMIT,
                call -> call.process().limits.exchange(call.memory(), call.intArg(0), call.arg(1), 0));
        machine.on(PRCTL, SettingCalls::prctl);
        machine.on(ARCH_PRCTL, call -> {
            if (call.intArg(0) == ARCH_SET_GS) {
                throw call.unsupported("setting the GS register", EPERM);
            }
            return call.pass();
        });
        machine.on(GETPRIORITY, call -> NORMAL_PRIORITY);
        machine.on(SCHED_GETPARAM, call -> {
            call.memory().writeInt(call.arg(1), 0);
            return 0;
        });
        Stream.of(
                        SCHED_SETAFFINITY,
                        SCHED_SETSCHEDULER,
                        SCHED_GETSCHEDULER,
                        SCHED_SETPARAM,
                        SETPRIORITY,
                        IOPRIO_SET,
                        IOPRIO_GET,
                        MLOCK,
                        MLOCK2,
                        MUNLOCK,
                        MLOCKALL,
                        MUNLOCKALL,
                        SET_ROBUST_LIST)
                .forEach(number -> machine.on(number, call -> 0));
        // Kernels are built without these, so programs expect to do without them.
        Stream.of(RSEQ, MEMBARRIER, MBIND, SET_MEMPOLICY, GET_MEMPOLICY, MOVE_PAGES, PIDFD_OPEN, OPENAT2)
                .forEach(number -> machine.on(number, call -> -ENOSYS));
        Stream.of(
                        SCHED_GET_PRIORITY_MIN,
                        SCHED_GET_PRIORITY_MAX,
                        MSYNC,
                        SHMGET,
                        SHMAT,
                        SHMDT,
                        SHMCTL,
                        MEMFD_CREATE,
                        UMASK)
                .forEach(number -> machine.on(number, Call::pass));
    }

    private static long prctl(Call call) {
        return switch (call.intArg(0)) {
            case PR_SET_NAME, PR_GET_NAME, PR_GET_DUMPABLE, PR_CAPBSET_READ -> call.pass();
            case PR_SET_PDEATHSIG,
                    PR_SET_DUMPABLE,
                    PR_SET_TIMERSLACK,
                    PR_SET_NO_NEW_PRIVS,
                    PR_SET_THP_DISABLE,
                    PR_SET_VMA,
                    PR_SET_PTRACER -> 0;
            default -> throw call.unsupported("the prctl option " + call.intArg(0), EINVAL);
        };
    }
}
