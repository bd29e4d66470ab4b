package io.rdmasim.sim.engine;

import io.rdmasim.api.Time;
import java.util.LongSummaryStatistics;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * An adapter or a switch, with its pending events. Entities interact only through messages, except that the adapters of
 * one machine share that machine's state. They therefore also share one clock and one event queue, held by the adapter
 * that is called their <em>leader</em>.
 */
public abstract class Entity {
    private final int id;
    private final Shard shard;
    private final long seed;
    private final long lookahead;
    private final Entity leader;
    private final EntryHeap queue;

    private long now;
    private long counter;

    /**
     * Creates an entity and adds it to the shard. {@code lookahead} is the minimum latency of a message to this entity
     * or to one that it leads, and must be positive. {@code leader} is null if the entity has its own event queue.
     */
    protected Entity(int id, Shard shard, long seed, long lookahead, @Nullable Entity leader) {
        this.leader = leader == null ? this : leader;
        queue = leader == null ? new EntryHeap() : leader.queue;

        this.id = id;
        this.shard = shard;
        this.seed = seed;
        this.lookahead = lookahead;
        shard.add(id, this, this.leader.id);
    }

    protected abstract void receive(Message message);

    /** Called at a time that was given to {@link #wakePort}. */
    protected void portWoke(int port) {}

    public final int id() {
        return id;
    }

    public final long now() {
        return leader.now;
    }

    /** Returns a separate random stream for one purpose, so that an extra draw does not change the other streams. */
    public final RandomGenerator random(String purpose) {
        return RandomStreams.of(seed, id, purpose);
    }

    /** Returns the first state of the stream that {@link #random} gives. */
    public final long seedOf(String purpose) {
        return RandomStreams.seedOf(seed, id, purpose);
    }

    public final void send(Message message, int destination, int port, long arrival) {
        message.address(id, counter++, destination, port, arrival);
        shard.post(message);
    }

    /** Schedules a call of {@link #portWoke}. It is cheaper than a timer, but cannot be cancelled. */
    public final void wakePort(int port, long time) {
        enqueue(time, nextOrder(), PortWakeUp.of(port));
    }

    /**
     * Schedules a step of the scenario. Steps run before all other events of the same instant, in the order of {@code
     * index}. The index must be unique among the entities of one leader.
     */
    public final void script(long time, long index, Runnable action) {
        enqueue(time, index, new QueueEntry() {
            @Override
            void fire(Entity owner, long order) {
                action.run();
            }
        });
    }

    /** Summarises the deadlines of the armed timers, grouped by the owner of their clock. */
    public final NavigableMap<String, LongSummaryStatistics> deadlines() {
        NavigableMap<String, LongSummaryStatistics> owners = new TreeMap<>();
        shard.entriesOf(leader).distinct().forEach(entry -> {
            if (entry instanceof Timer timer && timer.deadline() != Time.NEVER) {
                owners.computeIfAbsent(timer.owner(), unused -> new LongSummaryStatistics())
                        .accept(timer.deadline());
            }
        });
        return owners;
    }

    /** Advances the clock to {@code time}. The entity must have no event before then. */
    final void advanceTo(long time) {
        now = time;
    }

    final long lookahead() {
        return lookahead;
    }

    final EntryHeap queue() {
        return queue;
    }

    final void arrive(Message message) {
        (message.destination == id ? this : shard.entity(message.destination)).receive(message);
    }

    final void enqueue(long time, long order, QueueEntry entry) {
        if (time < now()) {
            throw new IllegalStateException(
                    "entity %s is at %s ps, and has been given an event for %s ps".formatted(id, now(), time));
        }
        shard.schedule(leader, time, order, entry);
    }

    /** Returns the time of the next event, after removing stale timer entries from the top of the heap. */
    final long nextTime() {
        while (queue.topIsFrom(id) && queue.top() instanceof Timer timer && !timer.isDue(queue.topOrder())) {
            long order = queue.topOrder();
            queue.removeTop();
            timer.entryDropped(order);
        }
        return queue.topTime();
    }

    final long nextOrder() {
        return QueueEntry.orderKey(leader.id, leader.counter++);
    }
}
