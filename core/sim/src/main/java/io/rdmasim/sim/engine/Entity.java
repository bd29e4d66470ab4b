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
    /** The last pending inbound message of each port. */
    private final @Nullable Message[] lastInbound;

    private long now;
    private long counter;

    /**
     * Creates an entity and adds it to the shard. {@code lookahead} is the minimum latency of a message to this entity
     * or to one that it leads, and must be positive. {@code leader} is null if the entity has its own event queue.
     */
    protected Entity(int id, Shard shard, long seed, int highestPort, long lookahead, @Nullable Entity leader) {
        this.leader = leader == null ? this : leader;
        queue = leader == null ? new EntryHeap() : leader.queue;
        lastInbound = new Message[highestPort + 1];
        this.id = id;
        this.shard = shard;
        this.seed = seed;
        this.lookahead = lookahead;
        shard.add(id, this, this.leader.id);
    }

    protected abstract void receive(Message message);

    /**
     * Loads the state that the next events will use into the CPU cache. A large fabric does not fit in the cache, and
     * one short loop overlaps the cache misses that the events would take one at a time. The result serves only to keep
     * the compiler from removing the reads.
     */
    protected int prefetch() {
        int sum = queue.prefetch();
        for (Message last : lastInbound) {
            sum += last == null ? 0 : last.port;
        }
        return sum;
    }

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

    public final void send(Message message, int destination, int port, long arrival) {
        message.address(id, counter++, destination, port, arrival);
        shard.post(message);
    }

    /**
     * Schedules a step of the scenario. Steps run before all other events of the same instant, in the order of {@code
     * index}. The index must be unique among the entities of one leader.
     */
    public final void script(long time, long index, Runnable action) {
        QueueEntry step = new QueueEntry() {
            @Override
            void fire(Entity owner) {
                action.run();
            }
        };
        step.time = time;
        step.order = index;
        enqueue(step);
    }

    /** Summarises the deadlines of the armed timers, grouped by the owner of their clock. */
    public final NavigableMap<String, LongSummaryStatistics> deadlines() {
        NavigableMap<String, LongSummaryStatistics> owners = new TreeMap<>();
        queue.all().distinct().forEach(entry -> {
            if (entry instanceof Timer timer && timer.deadline() != Time.NEVER) {
                owners.computeIfAbsent(timer.owner(), unused -> new LongSummaryStatistics())
                        .accept(timer.deadline());
            }
        });
        return owners;
    }

    /** Advances the clock to {@code time}. The entity must have no event before then. */
    final void idleUntil(long time) {
        now = time;
    }

    final long lookahead() {
        return lookahead;
    }

    /**
     * Queues an inbound message. A link normally delivers in order, so only its first message goes into the heap and
     * the rest are chained behind it. This keeps the heap small.
     */
    final void expect(Message message) {
        if (message.destination != id) {
            shard.entity(message.destination).expect(message);
            return;
        }
        Message last = lastInbound[message.port];
        lastInbound[message.port] = message;
        if (last != null && QueueEntry.before(last.time, last.order, message.time, message.order)) {
            last.follower = message;
        } else {
            enqueue(message);
        }
    }

    final void arrive(Message message) {
        if (message.destination != id) {
            shard.entity(message.destination).arrive(message);
            return;
        }
        Message follower = message.follower;
        if (follower != null) {
            message.follower = null;
            queue.add(follower);
        } else if (lastInbound[message.port] == message) {
            lastInbound[message.port] = null;
        }
        receive(message);
    }

    final void enqueue(QueueEntry entry) {
        if (entry.time < now()) {
            throw new IllegalStateException(
                    "entity %s is at %s ps, and has been given an event for %s ps".formatted(id, now(), entry.time));
        }
        queue.add(entry);
        shard.due(leader.id, entry.time);
    }

    /** Runs the events before {@code limit}, and returns how many ran. */
    final int runUntil(long limit) {
        int count = 0;
        for (; nextTime() < limit; count++) {
            QueueEntry entry = queue.top();
            now = queue.topTime();
            queue.removeTop();
            entry.fire(this);
        }
        return count;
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
