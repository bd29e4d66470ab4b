package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A group of entities that one thread runs. Each entity has its own event queue. The entity that is due first runs for
 * the latency of its shortest link, since no new message can reach it sooner. This reuses its state while that is in
 * the CPU cache, and avoids one large heap for the whole fabric.
 */
public final class Shard {
    /** Prefetching pays off from this many waiting messages, because the entity then uses most of its state. */
    private static final int WORTH_PREFETCHING = 4;

    private final @Nullable Entity[] entities;

    /** The leader of each entity. It is copied here so that a sender need not read the destination's state. */
    private final int[] leaders;

    private final Agenda agenda;
    private final Mailboxes mail;
    private final List<Message> outbox = new ArrayList<>();
    private @Nullable Consumer<Message> tap;
    private long reached;
    private long executed;

    /** Receives the result of prefetching, so that the compiler cannot remove the reads. */
    @SuppressWarnings("UnusedVariable")
    private int prefetched;

    /** Creates an empty shard. {@code entityCount} is the number of entities in the whole fabric. */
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
            // Over a loopback cable, the entity may have sent messages to itself.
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

    /** Passes each sent message to {@code watcher}, which must not keep it: a message is reused for its next hop. */
    public void tap(Consumer<Message> watcher) {
        tap = watcher;
    }

    /** Passes on the messages sent to other shards since the last call. Each sender's messages stay in order. */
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
