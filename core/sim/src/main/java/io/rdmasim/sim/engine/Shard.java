package io.rdmasim.sim.engine;

import static io.rdmasim.api.Time.MILLISECOND;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Entities run by one thread, and their pending events. */
public final class Shard {
    /** Timers further off than this mostly get cancelled; their own heap keeps the busy one shallow. */
    private static final long NEAR = 5 * MILLISECOND;

    private final @Nullable Entity[] entities;
    private final EventHeap near = new EventHeap();
    private final EventHeap far = new EventHeap();
    private final List<Message> outbox = new ArrayList<>();
    private long now;
    private long reached;
    private long executed;

    /** {@code entityCount} is that of the whole fabric. */
    public Shard(int entityCount) {
        entities = new Entity[entityCount];
    }

    public long now() {
        return now;
    }

    /** How many events have run. */
    public long executed() {
        return executed;
    }

    /** The time of the next event, or {@link Time#NEVER}. Cancelled timers do not count. */
    public long nextTime() {
        return nextHeap().topTime();
    }

    /** Runs every event before {@code horizon}. */
    public void runUntil(long horizon) {
        for (EventHeap heap = nextHeap(); heap.topTime() < horizon; heap = nextHeap()) {
            Event event = heap.top();
            now = heap.topTime();
            heap.removeTop();
            executed++;
            event.fire(this);
        }
        reached = Math.max(reached, horizon);
    }

    /** Takes a message from another shard. */
    public void accept(Message message) {
        if (message.time < reached) {
            throw new IllegalStateException("a message from entity %d is due at %d ps, but its shard has run to %d ps"
                    .formatted(message.source(), message.time, reached));
        }
        near.add(message);
    }

    /** Hands over what was sent to other shards since the last call, in the order of sending. */
    public void drainOutbox(Consumer<Message> carrier) {
        for (Message message : outbox) {
            carrier.accept(message);
        }
        outbox.clear();
    }

    /** Schedules a step of the scenario. Steps precede all else at their instant, and each other by {@code index}. */
    public void script(long time, int index, Runnable action) {
        Event step = new Event() {
            @Override
            void fire(Shard shard) {
                action.run();
            }
        };
        step.time = time;
        step.order = index;
        far.add(step);
    }

    void add(int id, Entity entity) {
        entities[id] = entity;
    }

    Entity entity(int id) {
        return requireNonNull(entities[id]);
    }

    void post(Message message) {
        if (entities[message.destination] != null) {
            near.add(message);
        } else {
            outbox.add(message);
        }
    }

    void enqueue(Timer timer) {
        (timer.time - now <= NEAR ? near : far).add(timer);
    }

    /** The heap whose top is the next live event. Stale timer entries are cleared as they surface. */
    private EventHeap nextHeap() {
        while (true) {
            EventHeap heap = far.precedes(near) ? far : near;
            if (heap.isEmpty() || !(heap.top() instanceof Timer timer) || timer.isDue(heap.topOrder())) {
                return heap;
            }
            long entry = heap.topOrder();
            heap.removeTop();
            timer.entryDropped(entry);
        }
    }
}
