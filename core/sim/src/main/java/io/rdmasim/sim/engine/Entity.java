package io.rdmasim.sim.engine;

import io.rdmasim.api.Time;
import java.util.LongSummaryStatistics;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * An adapter or a switch, with its pending events. Entities touch only through messages, except that the adapters of one
 * machine share its state. Those therefore share one clock and one queue of events, which their <em>leader</em> holds.
 */
public abstract class Entity {
    private final int id;
    private final Shard shard;
    private final long seed;
    private final long lookahead;
    private final Entity leader;
    private final EventHeap events;
    /** By port: the last message that is on its way in. */
    private final @Nullable Message[] lastInbound;

    private long now;
    private long counter;

    /**
     * {@code lookahead} is the least time that any message takes to this entity, or to one that it leads, and is above 0.
     * {@code leader} is null for an entity that has its own queue.
     */
    protected Entity(int id, Shard shard, long seed, int highestPort, long lookahead, @Nullable Entity leader) {
        this.leader = leader == null ? this : leader;
        events = leader == null ? new EventHeap() : leader.events;
        lastInbound = new Message[highestPort + 1];
        this.id = id;
        this.shard = shard;
        this.seed = seed;
        this.lookahead = lookahead;
        shard.add(id, this, this.leader.id);
    }

    protected abstract void receive(Message message);

    /**
     * Reads the state that its next events will use, and returns a number that means nothing. A large fabric is far larger
     * than the processor's cache. Events would wait for each object in turn; a short loop has many on their way at once.
     */
    protected int prefetch() {
        int sum = events.prefetch();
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

    /** A random stream for one purpose, so that one more draw in one place reshuffles nothing else. */
    public final RandomGenerator random(String purpose) {
        return RandomStreams.of(seed, id, purpose);
    }

    public final void send(Message message, int destination, int port, long arrival) {
        message.address(id, counter++, destination, port, arrival);
        shard.post(message);
    }

    /** Schedules a step of the scenario. Steps precede all else at their instant, and each other by {@code index}, which must differ among the entities of one leader. */
    public final void script(long time, long index, Runnable action) {
        Event step = new Event() {
            @Override
            void fire(Entity owner) {
                action.run();
            }
        };
        step.time = time;
        step.order = index;
        enqueue(step);
    }

    /** When its armed timers expire, by their owners. */
    public final NavigableMap<String, LongSummaryStatistics> deadlines() {
        NavigableMap<String, LongSummaryStatistics> owners = new TreeMap<>();
        events.all().distinct().forEach(event -> {
            if (event instanceof Timer timer && timer.deadline() != Time.NEVER) {
                owners.computeIfAbsent(timer.owner(), unused -> new LongSummaryStatistics())
                        .accept(timer.deadline());
            }
        });
        return owners;
    }

    /** Only when it has no event before {@code time}. */
    final void idleUntil(long time) {
        now = time;
    }

    final long lookahead() {
        return lookahead;
    }

    /** A link keeps its order, so only the first of its messages need be in the heap, however long its queue. */
    final void expect(Message message) {
        if (message.destination != id) {
            shard.entity(message.destination).expect(message);
            return;
        }
        Message last = lastInbound[message.port];
        lastInbound[message.port] = message;
        if (last != null && Event.before(last.time, last.order, message.time, message.order)) {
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
            events.add(follower);
        } else if (lastInbound[message.port] == message) {
            lastInbound[message.port] = null;
        }
        receive(message);
    }

    final void enqueue(Event event) {
        if (event.time < now()) {
            throw new IllegalStateException(
                    "entity %s is at %s ps, and has been given an event for %s ps".formatted(id, now(), event.time));
        }
        events.add(event);
        shard.due(leader.id, event.time);
    }

    /** Returns how many events ran. */
    final int runUntil(long limit) {
        int count = 0;
        for (; nextTime() < limit; count++) {
            Event event = events.top();
            now = events.topTime();
            events.removeTop();
            event.fire(this);
        }
        return count;
    }

    /** Stale timer entries are cleared as they surface. */
    final long nextTime() {
        while (events.topIsFrom(id) && events.top() instanceof Timer timer && !timer.isDue(events.topOrder())) {
            long entry = events.topOrder();
            events.removeTop();
            timer.entryDropped(entry);
        }
        return events.topTime();
    }

    final long nextOrder() {
        return Event.orderKey(leader.id, leader.counter++);
    }
}
