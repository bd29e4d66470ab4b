package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.verbs.PinnedMemory;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.Descriptors;
import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.LinuxProcess;
import io.rdmasim.sim.linux.RealProcess;
import io.rdmasim.sim.linux.RealThread;
import io.rdmasim.sim.linux.SharedRings;
import io.rdmasim.sim.linux.Signal;
import io.rdmasim.sim.linux.UserMemory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A process of a real program. */
final class ProgramProcess implements LinuxProcess {
    /** The parent of a job's first process, and of orphans. */
    private static final int INIT_PID = 1;

    final Job job;
    final ProcessSignals signals;
    final ProcessTimers timers;
    final Limits limits;
    final List<Task> tasks = new ArrayList<>();

    @Nullable
    ProgramProcess parent;

    int group;
    int session;

    /** How the process has ended, or null while it lives. */
    @Nullable
    ExitStatus status;

    /** Whether the process still borrows its parent's memory, as after vfork. */
    boolean borrowsMemory;

    private final int pid;
    private final RealProcess real;
    private final PinnedMemory pinned;
    private final Descriptors descriptors = new Descriptors();
    private final List<SharedRings> rings = new ArrayList<>(0);
    private UserMemory memory;
    private boolean stopped;
    private long endedCpuTime;

    ProgramProcess(Job job, @Nullable ProgramProcess parent, RealProcess real) {
        this.job = job;
        this.parent = parent;
        this.real = real;
        pid = job.table.newPid();
        group = parent == null ? pid : parent.group;
        session = parent == null ? pid : parent.session;
        memory = new UserMemory(real.memory());
        limits = new Limits(job.app.ibDevice().machine(), parent == null ? null : parent.limits);
        pinned = new PinnedMemory(limits::memlock);
        signals = new ProcessSignals(this, parent == null ? null : parent.signals);
        timers = new ProcessTimers(job.clock, signals);
        if (parent != null) {
            parent.descriptors.copyTo(descriptors);
        }
        job.table.processes.put(pid, this);
        job.add(this);
    }

    @Override
    public int pid() {
        return pid;
    }

    int parentPid() {
        return parent == null ? INIT_PID : parent.pid;
    }

    @Override
    public LinuxMachine machine() {
        return job.table.machine;
    }

    @Override
    public UserMemory memory() {
        return memory;
    }

    @Override
    public PinnedMemory pinned() {
        return pinned;
    }

    @Override
    public Descriptors descriptors() {
        return descriptors;
    }

    @Override
    public RealProcess real() {
        return real;
    }

    @Override
    public AppProcess app() {
        return job.app;
    }

    @Override
    public Command command() {
        return job.command;
    }

    @Override
    public Caller caller() {
        return job.caller;
    }

    @Override
    public @Nullable ProgramProcess find(int other) {
        ProgramProcess found = job.table.processes.get(other);
        return found == null || found.status != null ? null : found;
    }

    @Override
    public void signal(int signal) {
        signals.send(SignalInfo.fromKernel(signal), null);
    }

    @Override
    public void unsupported(String what) {
        job.unsupported(what);
    }

    @Override
    public void addRings(SharedRings shared) {
        rings.add(shared);
    }

    @Override
    public void removeRings(SharedRings shared) {
        rings.remove(shared);
    }

    void turnEnded() {
        rings.forEach(SharedRings::turnEnded);
    }

    boolean hasUsedRings() {
        return rings.stream().anyMatch(SharedRings::checkForProgress);
    }

    long cpuTime() {
        return endedCpuTime + tasks.stream().mapToLong(Task::cpuTime).sum();
    }

    List<ProgramProcess> children() {
        return job.table.processes.values().stream()
                .filter(other -> other.parent == this)
                .toList();
    }

    /** Whether the threads get no turns, because of a fault or of SIGSTOP. */
    boolean isFrozen() {
        return stopped || job.caller.isPaused();
    }

    void setStopped(boolean wanted) {
        stopped = wanted;
        thaw();
    }

    void thaw() {
        tasks.forEach(Task::thaw);
    }

    void taskEnded(Task task) {
        tasks.remove(task);
        endedCpuTime += task.cpuTime();
    }

    /** The real process has loaded another program, in which {@code task} is the only thread. */
    void executed(Task task, RealThread thread) {
        List.copyOf(tasks).stream().filter(other -> other != task).forEach(other -> other.remove(true));
        job.table.tasks.remove(task.tid);
        task.tid = pid;
        job.table.tasks.put(pid, task);
        memory = new UserMemory(real.memory());
        rings.clear();
        task.adopt(thread);
        signals.resetHandlers();
        timers.deletePosixTimers();
        descriptors.closeForExec();
        borrowsMemory = false;
        machine().changed();
    }

    /** Ends the process by a signal. */
    void die(int signal) {
        if (Signal.defaultAction(signal) == Signal.DefaultAction.DUMP_CORE) {
            job.unwatch();
            real.beforeCoreDump(signal);
        }
        exit(ExitStatus.killedBy(signal));
    }

    void exit(ExitStatus how) {
        destroy(true);
        status = how;
        if (parent != null) {
            if (!parent.signals.reapsChildren()) {
                job.table.processes.put(pid, this);
            }
            parent.signals.send(SignalInfo.childEnded(pid, how), null);
        }
        machine().changed();
        job.ended(this, how);
    }

    /** Kills the real process, and takes this one out of the simulation. After a crash nothing is released. */
    void destroy(boolean kernelSurvives) {
        status = ExitStatus.killedBy(Signal.SIGKILL);
        borrowsMemory = false;
        real.kill();
        timers.stop();
        List.copyOf(tasks).forEach(task -> task.remove(kernelSurvives));
        for (ProgramProcess child : children()) {
            child.parent = null;
            if (child.status != null) {
                job.table.processes.remove(child.pid);
            }
        }
        job.table.processes.remove(pid);
        if (kernelSurvives) {
            descriptors.closeAll();
        }
    }
}
