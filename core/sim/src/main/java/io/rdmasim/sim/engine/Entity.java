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

    private long now;
    private long counter;

    /**
     * Creates an entity and adds it to the shard. {@code lookahead} is the minimum latency of a message to this entity
     * or to one that it leads, and must be positive. {@code ports} counts the ports of all of them. {@code leader} is null if the entity has its own event queue.
     */
    protected Entity(int id, Shard shard, long seed, long lookahead, int ports, @Nullable Entity leader) {
        this.leader = leader == null ? this : leader;

        this.id = id;
        this.shard = shard;
        this.seed = seed;
        this.lookahead = lookahead;
        shard.add(id, this, this.leader.id, ports);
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
        requireNotPast(time);
        shard.scheduleDistant(leader.id, time, index, new QueueEntry() {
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
            if (entry instanceof EmbeddedTimer timer && timer.timerDeadline() != Time.NEVER) {
                owners.computeIfAbsent(timer.clock.owner(), unused -> new LongSummaryStatistics())
                        .accept(timer.timerDeadline());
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

    final Entity leader() {
        return leader;
    }

    /** Returns a time by which the current turn has ended. */
    final long reach() {
        return Time.plus(now(), lookahead);
    }

    final void arrive(Message message) {
        (message.destination == id ? this : shard.entity(message.destination)).receive(message);
    }

    final void enqueue(long time, long order, QueueEntry entry) {
        requireNotPast(time);
        shard.schedule(leader.id, time, order, entry);
    }

    final Calendar calendar() {
        return shard.calendar();
    }

    final void requireNotPast(long time) {
        if (time < now()) {
            throw new IllegalStateException(
                    "entity %s is at %s ps, and has been given an event for %s ps".formatted(id, now(), time));
        }
    }

    final long nextOrder() {
        return QueueEntry.orderKey(leader.id, leader.counter++);
    }
}
