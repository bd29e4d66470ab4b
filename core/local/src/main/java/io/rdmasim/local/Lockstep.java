package io.rdmasim.local;

import io.rdmasim.api.Time;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.sim.engine.Message;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Moves the shards of one process forward together, in rounds. Each round runs to the earliest pending event plus the
 * least latency between shards.
 */
final class Lockstep implements AutoCloseable {
    /** A round with fewer events runs on one thread, because it would be over before other threads had woken. */
    private static final long MIN_EVENTS_FOR_THREADS = 400;

    private final ShardMap map;
    private final ShardRunner[] runners;
    private final long lookahead;
    private final WorkerPool workers;

    /**
     * The messages that threads have sent, by destination and then by sender. A shard takes in those of the last round
     * while others write those of this one, so there are two sets, which swap.
     */
    private List<List<List<Message>>> arriving;

    private List<List<List<Message>>> leaving;

    /** By shard, its next event, or the arrival of a message that it has put into the mail if that is earlier. */
    private final long[] nextTimes;

    private final Consumer<Message> deliverAtOnce = this::deliver;
    private boolean mailWaits;
    private long rounds;
    private long executed;
    private long lastEvents;

    Lockstep(ShardMap map, List<ShardRunner> shards, long lookahead, int threads) {
        this.map = map;
        this.lookahead = lookahead;
        runners = shards.toArray(new ShardRunner[0]);
        workers = new WorkerPool(Math.min(threads, runners.length));
        arriving = emptyMail(runners.length);
        leaving = emptyMail(runners.length);
        nextTimes = new long[runners.length];
        for (int shard = 0; shard < runners.length; shard++) {
            nextTimes[shard] = runners[shard].nextTime();
        }
    }

    long rounds() {
        return rounds;
    }

    /** How many events have run. */
    long executed() {
        return executed;
    }

    long nextTime() {
        long next = Time.NEVER;
        for (long time : nextTimes) {
            next = Math.min(next, time);
        }
        return next;
    }

    /** Runs every event before {@code limit}. */
    void runUntil(long limit) {
        for (long next = nextTime(); next < limit; next = nextTime()) {
            long horizon = Math.min(limit, Time.plus(next, lookahead));
            boolean share = lastEvents >= MIN_EVENTS_FOR_THREADS && runners.length > 1;
            long events = share ? runOnThreads(horizon) : runHere(horizon);
            // Half of the estimate is kept, because busy rounds often alternate with quiet ones.
            lastEvents = Math.max(events, lastEvents / 2);
            executed += events;
            rounds++;
        }
    }

    @Override
    public void close() {
        workers.close();
    }

    /** Runs a round on this thread. A quiet fabric has about one event in a round, so this touches only the shards that have something due. */
    private long runHere(long horizon) {
        if (mailWaits) {
            for (int shard = 0; shard < runners.length; shard++) {
                takeMail(shard);
                nextTimes[shard] = runners[shard].nextTime();
            }
            mailWaits = false;
        }
        long events = 0;
        for (int shard = 0; shard < runners.length; shard++) {
            if (nextTimes[shard] < horizon) {
                ShardRunner runner = runners[shard];
                long before = runner.executed();
                runner.runUntil(horizon);
                events += runner.executed() - before;
                nextTimes[shard] = runner.nextTime();
                runner.drainOutbox(deliverAtOnce);
            }
        }
        return events;
    }

    private void deliver(Message message) {
        int shard = map.shardOf(message.destination());
        nextTimes[shard] = Math.min(nextTimes[shard], message.arrival());
        runners[shard].accept(message);
    }

    private long runOnThreads(long horizon) {
        workers.run(runners.length, shard -> runWithMail(shard, horizon));
        List<List<List<Message>>> emptied = arriving;
        arriving = leaving;
        leaving = emptied;
        mailWaits = true;
        long total = 0;
        for (ShardRunner runner : runners) {
            total += runner.executed();
        }
        return total - executed;
    }

    private void runWithMail(int shard, long horizon) {
        ShardRunner runner = runners[shard];
        takeMail(shard);
        runner.runUntil(horizon);
        nextTimes[shard] = runner.nextTime();
        runner.drainOutbox(message -> {
            leaving.get(map.shardOf(message.destination())).get(shard).add(message);
            // The threads' times share a cache line, so this writes only if it must.
            if (message.arrival() < nextTimes[shard]) {
                nextTimes[shard] = message.arrival();
            }
        });
    }

    private void takeMail(int shard) {
        for (List<Message> ofSender : arriving.get(shard)) {
            for (Message message : ofSender) {
                runners[shard].accept(message);
            }
            ofSender.clear();
        }
    }

    private static List<List<List<Message>>> emptyMail(int shards) {
        List<List<List<Message>>> mail = new ArrayList<>();
        for (int destination = 0; destination < shards; destination++) {
            mail.add(
                    Stream.<List<Message>>generate(ArrayList::new).limit(shards).toList());
        }
        return mail;
    }
}
