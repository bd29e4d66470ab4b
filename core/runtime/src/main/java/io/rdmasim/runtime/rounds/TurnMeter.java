package io.rdmasim.runtime.rounds;

import io.rdmasim.proto.StatusNote;
import io.rdmasim.proto.Turns;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.function.Supplier;

/**
 * Measures the CPU time that the shard's thread spends on each of its turns. The times go into status notes, so they
 * are no part of the records that a takeover compares.
 */
final class TurnMeter {
    private static final int TURNS_PER_NOTE = 4096;

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final ShardLog log;
    private final Turns.Builder turns;

    TurnMeter(ShardLog log, int shard) {
        this.log = log;
        turns = Turns.newBuilder().setShard(shard);
    }

    /** Does some work of the turn in this stage, which must not be before that of the last call. */
    void run(long stage, Runnable work) {
        long before = threads.getCurrentThreadCpuTime();
        work.run();
        add(stage, threads.getCurrentThreadCpuTime() - before);
    }

    /** As {@link #run}, for work that has a result. */
    <T> T get(long stage, Supplier<T> work) {
        long before = threads.getCurrentThreadCpuTime();
        T result = work.get();
        add(stage, threads.getCurrentThreadCpuTime() - before);
        return result;
    }

    void publish() {
        log.note(StatusNote.newBuilder().setTurns(turns.build()));
        turns.clearStages().clearCpuNanos();
    }

    private void add(long stage, long spent) {
        int last = turns.getStagesCount() - 1;
        if (last >= 0 && turns.getStages(last) == stage) {
            turns.setCpuNanos(last, turns.getCpuNanos(last) + spent);
        } else {
            if (turns.getStagesCount() == TURNS_PER_NOTE) {
                publish();
            }
            turns.addStages(stage).addCpuNanos(spent);
        }
    }
}
