package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Entities run by one thread. Each keeps its own events. The one that is due first runs for as long as nothing could
 * reach it, which is the latency of its shortest link. Its state is then used many times while it is in the cache, and
 * no heap grows with the whole fabric's traffic.
 */
public final class Shard {
    /** With this much mail an entity is busy enough to use most of its state. */
    private static final int WORTH_PREFETCHING = 4;

    private final @Nullable Entity[] entities;

    /** By entity: the one that holds its queue. An array, so that a sender need not touch the destination's memory. */
    private final int[] leaders;

    private final Agenda agenda;
    private final Mailboxes mail;
    private final List<Message> outbox = new ArrayList<>();
    private @Nullable Consumer<Message> tap;
    private long reached;
    private long executed;

    /** Only keeps the compiler from dropping the reads. */
    @SuppressWarnings("UnusedVariable")
    private int prefetched;

    /** {@code entityCount} is that of the whole fabric. */
    public Shard(int entityCount) {
        entities = new Entity[entityCount];
        leaders = new int[entityCount];
        agenda = new Agenda(entityCount);
        mail = new Mailboxes(entityCount);
    }

    /** How many events have run. */
    public long executed() {
        return executed;
    }

    /** The time of the next event, or {@link Time#NEVER}. Cancelled timers do not count. */
    public long nextTime() {
        return agenda.firstTime();
    }

    /** Runs every event before {@code horizon}. */
    public void runUntil(long horizon) {
        while (agenda.firstTime() < horizon) {
            Entity entity = requireNonNull(entities[agenda.first()]);
            if (mail.count(agenda.first()) >= WORTH_PREFETCHING) {
                prefetched = mail.prefetch(agenda.first()) + entity.prefetch();
            }
            mail.empty(entity);
            executed += entity.runUntil(Math.min(horizon, Time.plus(agenda.firstTime(), entity.lookahead())));
            // A loopback cable brings it mail from itself.
            mail.empty(entity);
            agenda.postponeFirst(entity.nextTime());
        }
        reached = Math.max(reached, horizon);
    }

    /** Brings every entity's clock to the last horizon, so that a test can act on one from outside any event. */
    public void alignClocks() {
        for (Entity entity : entities) {
            if (entity != null) {
                entity.idleUntil(reached);
            }
        }
    }

    /** Takes a message from another shard. */
    public void accept(Message message) {
        if (message.time < reached) {
            throw new IllegalStateException("a message from entity %s is due at %s ps, but its shard has run to %s ps"
                    .formatted(message.source(), message.time, reached));
        }
        requireNonNull(entities[message.destination]);
        deliver(message);
    }

    /** Shows each message as it is sent. A message is reused for its next hop, so the watcher must not keep it. */
    public void tap(Consumer<Message> watcher) {
        tap = watcher;
    }

    /** Hands over what was sent to other shards since the last call; each entity's in the order of sending. */
    public void drainOutbox(Consumer<Message> carrier) {
        for (Message message : outbox) {
            carrier.accept(message);
        }
        outbox.clear();
    }

    void add(int id, Entity entity, int leader) {
        entities[id] = entity;
        leaders[id] = leader;
        if (leader == id) {
            agenda.add(id);
        }
    }

    Entity entity(int id) {
        return requireNonNull(entities[id]);
    }

    void post(Message message) {
        if (tap != null) {
            tap.accept(message);
        }
        if (entities[message.destination] != null) {
            deliver(message);
        } else {
            outbox.add(message);
        }
    }

    void due(int entity, long time) {
        agenda.bringForward(entity, time);
    }

    private void deliver(Message message) {
        int leader = leaders[message.destination];
        agenda.bringForward(leader, message.time);
        if (mail.put(leader, message)) {
            mail.empty(entity(leader));
        }
    }
}
