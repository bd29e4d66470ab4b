package io.rdmasim.local;

import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.runtime.Watchdog;
import io.rdmasim.sim.engine.Message;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A shard and its outgoing messages. Even and odd rounds have separate mailboxes, so other shards read one round's
 * messages while this shard writes the next round's.
 */
final class LocalShard {
    private final int index;
    private final ShardMap map;
    private final ShardRunner runner;
    private final List<List<Message>> mail;

    private long nextTime;

    LocalShard(int index, ShardMap map, ShardBuilder builder, Watchdog watchdog) {
        this.index = index;
        this.map = map;
        runner = new ShardRunner(builder, node -> map.shardOf(node) == index, watchdog);
        mail = Stream.<List<Message>>generate(ArrayList::new)
                .limit(2L * map.count())
                .toList();
        nextTime = runner.nextTime();
    }

    ShardRunner runner() {
        return runner;
    }

    /**
     * Returns the time of the shard's next event, or the arrival of a message that it has just sent if that is earlier.
     */
    long nextTime() {
        return nextTime;
    }

    void run(long round, long horizon, List<LocalShard> all) {

        for (LocalShard sender : all) {
            List<Message> received = sender.mailFor(index, round - 1);
            received.forEach(runner::accept);
            received.clear();
        }

        runner.runUntil(horizon);
        nextTime = runner.nextTime();
        runner.drainOutbox(message -> {
            mailFor(map.shardOf(message.destination()), round).add(message);
            nextTime = Math.min(nextTime, message.arrival());
        });
    }

    private List<Message> mailFor(int shard, long round) {
        return mail.get(2 * shard + (int) (round & 1));
    }
}
