package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EAGAIN;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOSYS;
import static io.rdmasim.sim.linux.SystemCall.CLONE;
import static io.rdmasim.sim.linux.SystemCall.CLONE3;
import static io.rdmasim.sim.linux.SystemCall.EXIT;
import static io.rdmasim.sim.linux.SystemCall.EXIT_GROUP;
import static io.rdmasim.sim.linux.SystemCall.FORK;
import static io.rdmasim.sim.linux.SystemCall.SET_TID_ADDRESS;
import static io.rdmasim.sim.linux.SystemCall.VFORK;

import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.RealThread;
import io.rdmasim.sim.linux.Signal;
import io.rdmasim.sim.linux.Subsystem;

/** The calls that make threads and processes, and end them. */
final class CloneCalls implements Subsystem {
    private static final long CLONE_VM = 0x100;
    private static final long CLONE_FS = 0x200;
    private static final long CLONE_FILES = 0x400;
    private static final long CLONE_SIGHAND = 0x800;
    private static final long CLONE_VFORK = 0x4000;
    private static final long CLONE_THREAD = 0x10000;
    private static final long CLONE_SYSVSEM = 0x40000;
    private static final long CLONE_SETTLS = 0x80000;
    private static final long CLONE_PARENT_SETTID = 0x100000;
    private static final long CLONE_CHILD_CLEARTID = 0x200000;
    private static final long CLONE_DETACHED = 0x400000;
    private static final long CLONE_CHILD_SETTID = 0x1000000;
    private static final long EXIT_SIGNAL = 0xff;

    private static final long THREAD = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
    private static final long BORROWING = CLONE_VM | CLONE_VFORK;

    /** The real kernel would write real ids, at unknown moments, so these flags are carried out here. */
    private static final long SIMULATED = CLONE_PARENT_SETTID
            | CLONE_CHILD_CLEARTID
            | CLONE_CHILD_SETTID
            | CLONE_DETACHED
            | CLONE_VFORK
            | EXIT_SIGNAL;

    @Override
    public void install(LinuxMachine machine) {
        TaskTable.on(machine, CLONE, call -> clone(call, call.arg(0), call.arg(1)));
        TaskTable.on(machine, FORK, call -> clone(call, 0, 0));
        TaskTable.on(machine, VFORK, call -> clone(call, BORROWING, 0));
        // glibc then falls back on clone.
        machine.on(CLONE3, call -> -ENOSYS);
        TaskTable.on(machine, EXIT, CloneCalls::exitThread);
        TaskTable.on(machine, EXIT_GROUP, CloneCalls::exitProcess);
        TaskTable.on(machine, SET_TID_ADDRESS, call -> {
            call.task.clearTidAddress = call.arg(0);
            return call.task.tid;
        });
    }

    private static long clone(TaskCall call, long flags, long stack) {
        Task child = call.state(Task.class, () -> create(call, flags, stack));
        if (child.process != call.process() && child.process.borrowsMemory) {
            call.maskSignals(~0L);
            throw call.waitUntil(() -> !child.process.borrowsMemory);
        }
        return child.process == call.process() ? child.tid : child.process.pid();
    }

    private static Task create(TaskCall call, long flags, long stack) {
        ProgramProcess parent = call.process();
        long shape = flags & ~(SIMULATED & ~CLONE_VFORK) & ~CLONE_SETTLS & ~CLONE_SYSVSEM;
        if (shape != THREAD && shape != BORROWING && shape != 0) {
            throw call.unsupported("clone with the flags 0x" + Long.toHexString(flags), EINVAL);
        }
        if (parent.job.table.isFull()) {
            throw call.unsupported("more than " + TaskTable.MAX_TASKS + " threads on a machine", EAGAIN);
        }
        RealThread thread = call.task
                .real()
                .cloneThread((flags & ~SIMULATED) | (shape == THREAD ? 0 : Signal.SIGCHLD), stack, call.arg(4));
        ProgramProcess process = shape == THREAD ? parent : new ProgramProcess(parent.job, parent, thread.process());
        process.borrowsMemory |= shape == BORROWING;
        Task child = new Task(
                process, shape == THREAD ? parent.job.table.newPid() : process.pid(), call.task.signals.mask());
        child.clearTidAddress = (flags & CLONE_CHILD_CLEARTID) != 0 ? call.arg(3) : 0;
        child.beginClone(thread);
        if ((flags & CLONE_PARENT_SETTID) != 0) {
            parent.memory().writeInt(call.arg(2), child.tid);
        }
        if ((flags & CLONE_CHILD_SETTID) != 0) {
            process.memory().writeInt(call.arg(3), child.tid);
        }
        return child;
    }

    private static long exitThread(TaskCall call) {
        Task task = call.task;
        ProgramProcess process = call.process();
        if (process.tasks.size() == 1) {
            return exitProcess(call);
        }
        // The real first thread stays for ever in this call, since /proc/self stops working without it.
        if (task.tid != process.pid()) {
            task.real().exit();
        }
        task.remove(true);
        if (task.clearTidAddress != 0) {
            process.memory().writeInt(task.clearTidAddress, 0);
            process.job.table.futexes.wakeJoiner(task, task.clearTidAddress);
        }
        return 0;
    }

    private static long exitProcess(TaskCall call) {
        call.process().exit(ExitStatus.exited(call.intArg(0)));
        return 0;
    }
}
