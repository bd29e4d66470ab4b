package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.SystemCall;
import io.rdmasim.sim.linux.fs.FileSubsystem;
import io.rdmasim.sim.linux.net.NetSubsystem;
import io.rdmasim.sim.linux.ucma.UcmaSubsystem;
import io.rdmasim.sim.linux.uverbs.UverbsSubsystem;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** The processes and threads of one machine, from a boot to the next crash. */
final class TaskTable {
    /** The limit on the threads of all real programs on one machine. Beyond it, clone fails with EAGAIN. The shim has descriptors for 1,022 in a process. */
    static final int MAX_TASKS = 1000;

    private static final int FIRST_PID = 1000;

    final LinuxMachine machine;

    /** The processes by id, including those that have ended and whose parent has not waited for them. */
    final NavigableMap<Integer, ProgramProcess> processes = new TreeMap<>();

    final NavigableMap<Integer, Task> tasks = new TreeMap<>();
    final Futexes futexes;

    private final Set<Task> spinning = new LinkedHashSet<>();
    private int nextPid = FIRST_PID;
    private long turns;

    private TaskTable(LinuxMachine machine) {
        this.machine = machine;
        futexes = new Futexes();
        List.of(
                        futexes,
                        new ProcessCalls(),
                        new UserCalls(),
                        new CloneCalls(),
                        new ExecCalls(),
                        new WaitCalls(),
                        new CrossMemoryCalls(),
                        new SignalCalls(),
                        new TimeCalls(),
                        new TimerCalls(),
                        new SettingCalls(),
                        new FileSubsystem(),
                        new NetSubsystem(),
                        new UverbsSubsystem(),
                        new UcmaSubsystem())
                .forEach(subsystem -> subsystem.install(machine));
    }

    static TaskTable of(AppProcess app) {
        return app.ibDevices()
                .get(0)
                .module(TaskTable.class, unused -> new TaskTable(new LinuxMachine(app.hostName(), app.ibDevices())));
    }

    /** Makes a handler of a call that needs the calling thread. */
    static void on(LinuxMachine machine, SystemCall number, ToLongFunction<TaskCall> handler) {
        machine.on(number, call -> handler.applyAsLong((TaskCall) call));
    }

    int newPid() {
        return nextPid++;
    }

    boolean isFull() {
        return Math.max(tasks.size(), processes.size()) >= MAX_TASKS;
    }

    /** Counts all that may have changed memory: the machine's changes, and the turns of its threads. */
    long activity() {
        return turns + machine.changes();
    }

    /** Wakes the threads that spin on memory, since another has run and may have written it. */
    void threadRan() {
        turns++;
        if (!spinning.isEmpty()) {
            List.copyOf(spinning).forEach(Task::wake);
        }
    }

    void addSpinning(Task task) {
        spinning.add(task);
    }

    void stopWaiting(Task task) {
        spinning.remove(task);
    }
}
