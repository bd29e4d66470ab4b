package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.linux.Signal;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A process's signal actions, and the signals that any of its threads may take. */
final class ProcessSignals {
    final ProgramProcess process;
    final PendingSignals pending = new PendingSignals();

    private final NavigableMap<Integer, SignalAction> actions = new TreeMap<>();

    ProcessSignals(ProgramProcess process, @Nullable ProcessSignals inherited) {
        this.process = process;
        if (inherited != null) {
            actions.putAll(inherited.actions);
        }
    }

    SignalAction action(int signal) {
        return actions.getOrDefault(signal, SignalAction.DEFAULT);
    }

    void setAction(int signal, SignalAction action) {
        actions.put(signal, action);
        if (action.ignores(signal)) {
            pending.discard(signal);
            process.tasks.forEach(task -> task.signals.pending.discard(signal));
        }
    }

    /** A new program keeps only the signals that were ignored. */
    void resetHandlers() {
        actions.values().removeIf(SignalAction::hasHandler);
    }

    boolean reapsChildren() {
        return action(Signal.SIGCHLD).reapsChildren();
    }

    /** Sends a signal to one thread, or to any if {@code target} is null. It acts when a thread next returns or waits. */
    void send(SignalInfo info, @Nullable Task target) {
        int signal = info.signal();
        if (signal == Signal.SIGCONT || signal == Signal.SIGKILL) {
            pending.discard(Signal.SIGSTOP);
            process.setStopped(false);
        }
        List<Task> willing = (target == null ? process.tasks : List.of(target))
                .stream().filter(task -> !task.signals.blocks(signal)).toList();
        if (process.status != null || (!willing.isEmpty() && action(signal).ignores(signal))) {
            return;
        }
        (target == null ? pending : target.signals.pending).add(info);
        willing.stream().findFirst().ifPresent(Task::wake);
        process.machine().changed();
    }
}
