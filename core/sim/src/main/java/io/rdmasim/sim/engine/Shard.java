package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group of entities that one thread runs. Each entity has its own event queue. The entity that is due first takes a
 * <em>turn</em>: it runs for the latency of its shortest link, since no new message can reach it sooner. This reuses its
 * state while that is in the CPU cache, and avoids one large heap for the whole fabric.
 */
public final class Shard {
    /** A busy port has about this many packets, credits and wake-ups pending at the end of a turn. */
    private static final int EVENTS_PER_PORT = 4;

    private static final int NOBODY = -1;

    private final @Nullable Entity[] entities;

    /** The leader of each entity, or -1 for one of another shard. With it a sender need not read the destination. */
    private final int[] leaders;

    private final Agenda agenda;
    private final EventQueues queues;
    private final Calendar calendar = new Calendar();
    private final List<Message> outbox = new ArrayList<>();

    /** The events of the current turn. All turns share this queue, so it is always in the cache. */
    private final TurnQueue imminent = new TurnQueue();

    private int running = NOBODY;
    private long turnEnds;

    /** A message that has just been sent, and that may reach its destination without being queued. */
    private @Nullable Message passing;

    private @Nullable Consumer<Message> tap;
    private long reached;
    private long executed;

    /** Creates an empty shard. {@code entityCount} is the number of entities in the whole fabric. */
    public Shard(int entityCount) {
        entities = new Entity[entityCount];
        leaders = new int[entityCount];
        Arrays.fill(leaders, -1);
        agenda = new Agenda(entityCount);
        queues = new EventQueues(entityCount);
    }

    /** How many events have run. */
    public long executed() {
        return executed;
    }

    /** The time of the next event, or {@link Time#NEVER}. A cancelled timer counts only if it was soon due, and seldom then. */
    public long nextTime() {
        queuePassing();
        return firstTime();
    }

    /** Runs every event before {@code horizon}. */
    public void runUntil(long horizon) {
        queuePassing();
        while (firstTime() < horizon) {
            takeTurn(agenda.first(), horizon);
            while (passing != null) {
                pass(passing, horizon);
            }
        }
        reached = Math.max(reached, horizon);
    }

    /** Brings every entity's clock to the last horizon, so that a test can act on one from outside any event. */
    public void alignClocks() {
        for (Entity entity : entities) {
            if (entity != null) {
                entity.advanceTo(reached);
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

    void add(int id, Entity entity, int leader, int ports) {
        entities[id] = entity;
        leaders[id] = leader;
        if (leader == id) {
            agenda.add(id);
            queues.open(id, EVENTS_PER_PORT * (ports + 1));
        }
    }

    Entity entity(int id) {
        return requireNonNull(entities[id]);
    }

    void post(Message message) {
        if (tap != null) {
            tap.accept(message);
        }
        if (leaders[message.destination] < 0) {
            outbox.add(message);
        } else if (passing == null) {
            passing = message;
        } else {
            deliver(message);
        }
    }

    /** Queues an event of an entity that has its own queue. */
    void schedule(int leader, long time, long order, QueueEntry entry) {
        if (leader == running && time < turnEnds) {
            imminent.add(time, order, entry);
        } else {
            agenda.bringForward(leader, time);
            queues.add(leader, time, order, entry);
        }
    }

    /** The same, for an event that is likely to lie far ahead. */
    void scheduleDistant(int leader, long time, long order, QueueEntry entry) {
        if (leader == running && time < turnEnds) {
            imminent.add(time, order, entry);
        } else {
            agenda.bringForward(leader, time);
            queues.addToBacklog(leader, time, order, entry);
        }
    }

    Calendar calendar() {
        return calendar;
    }

    /** Returns a leader's queued entries, in no particular order. */
    Stream<QueueEntry> entriesOf(Entity leader) {
        return Stream.<Stream<? extends QueueEntry>>of(
                        queues.all(leader.id()),
                        leader.id() == running ? imminent.all() : Stream.empty(),
                        calendar.all().filter(timer -> timer.clock.entity() == leader))
                .flatMap(entries -> entries);
    }

    /** Returns the time of the first event, after opening the calendar as far as that. */
    private long firstTime() {
        while (calendar.firstTime() <= agenda.firstTime() && calendar.firstTime() != Time.NEVER) {
            calendar.openFirst();
        }
        return agenda.firstTime();
    }

    private void takeTurn(int id, long horizon) {
        Entity entity = entity(id);
        entity.requireNotPast(agenda.firstTime());
        running = id;
        turnEnds = Math.min(Math.min(horizon, calendar.firstTime()), Time.plus(agenda.firstTime(), entity.lookahead()));
        queues.takeDue(id, turnEnds, imminent);
        imminent.preload();
        while (!imminent.isEmpty()) {
            long order = imminent.firstOrder();
            entity.advanceTo(imminent.firstTime());
            imminent.removeFirst().fire(entity, order);
            executed++;
        }
        agenda.postponeFirst(queues.nextTime(id));
        running = NOBODY;
    }

    /**
     * Hands a message straight to its destination if that has nothing to do before, and nothing else can reach it
     * sooner. In a quiet fabric, a packet therefore crosses all its switches without entering a queue.
     */
    private void pass(Message message, long horizon) {
        passing = null;
        int leader = leaders[message.destination];
        if (message.time < Math.min(Math.min(horizon, calendar.firstTime()), agenda.timeOf(leader))
                && message.time - entity(leader).lookahead() < agenda.firstTime()) {
            Entity entity = entity(leader);
            entity.advanceTo(message.time);
            message.fire(entity, message.order);
            executed++;
        } else {
            deliver(message);
        }
    }

    private void queuePassing() {
        if (passing != null) {
            deliver(passing);
            passing = null;
        }
    }

    private void deliver(Message message) {
        int leader = leaders[message.destination];
        agenda.bringForward(leader, message.time);
        queues.add(leader, message.time, message.order, message);
    }
}
