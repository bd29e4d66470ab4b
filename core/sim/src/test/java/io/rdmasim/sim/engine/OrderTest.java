package io.rdmasim.sim.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** However the shard takes turns and passes messages, each entity sees its events in the order of one global queue. */
class OrderTest {
    private static final int ENTITIES = 6;

    private static final long TICKS = 3000;

    /** A message, or a timer if {@code source} is {@code at}. */
    private record Due(int at, long time, int source, long sequence) {}

    private static final class Note extends Message {}

    /** What each entity does at an event depends on all that it has seen, so one event out of order changes the rest. */
    private static final class Behaviour {
        final List<String> seen = new ArrayList<>();
        final int id;
        final long tick;
        long state;
        long counter;

        Behaviour(int id, long seed, long tick) {
            this.tick = tick;
            this.id = id;
            state = Digest.fold(seed, id);
        }

        List<Due> react(long now, int source) {
            seen.add(source + "@" + now);
            state = Digest.fold(Digest.fold(state, source), now);
            SplittableRandom random = new SplittableRandom(state);
            List<Due> caused = new ArrayList<>();
            for (int left = seen.size() > 200 ? 0 : random.nextInt(8) == 0 ? 2 : 1; left > 0; left--) {
                int to = random.nextInt(ENTITIES);
                long delay = (to == id ? 0 : latencyOf(to)) + (random.nextBoolean() ? 0 : random.nextInt(60));
                caused.add(new Due(to, now + delay * tick, id, counter++));
            }
            return caused;
        }
    }

    private static final class Actor extends Entity {
        final Clock clock = new Clock(this, "test");
        final Behaviour behaviour;

        Actor(int id, Shard shard, long seed, long tick) {
            super(id, shard, seed, latencyOf(id) * tick, 0, null);
            behaviour = new Behaviour(id, seed, tick);
        }

        @Override
        protected void receive(Message message) {
            act(message.source());
        }

        void act(int source) {
            for (Due event : behaviour.react(now(), source)) {
                if (event.at == id()) {
                    clock.after(event.time - now(), () -> act(id()));
                } else {
                    send(new Note(), event.at, 0, event.time);
                }
            }
        }
    }

    /** With long ticks, a slot of the calendar is 16 of them, so it takes the later timers and cuts turns short. */
    @Property(tries = 400, seed = "1")
    void eachEntitySeesWhatOneQueueWouldGiveIt(@ForAll long seed, @ForAll boolean longTicks) {
        long tick = longTicks ? 1L << 28 : 1;
        long end = TICKS * tick;
        Shard shard = new Shard(ENTITIES);
        List<Actor> actors = IntStream.range(0, ENTITIES)
                .mapToObj(id -> new Actor(id, shard, seed, tick))
                .toList();
        actors.get(0).script(0, 0, () -> actors.get(0).act(-1));
        SplittableRandom steps = new SplittableRandom(seed);
        for (long horizon = 0; horizon < end; ) {
            horizon = Math.min(end, horizon + tick * steps.nextInt(1, 500));
            shard.runUntil(horizon);
        }

        List<Behaviour> expected = IntStream.range(0, ENTITIES)
                .mapToObj(id -> new Behaviour(id, seed, tick))
                .toList();
        PriorityQueue<Due> queue = new PriorityQueue<>(Comparator.comparingLong(Due::time)
                .thenComparingInt(Due::source)
                .thenComparingLong(Due::sequence));
        for (Due event = new Due(0, 0, -1, 0); event != null && event.time < end; event = queue.poll()) {
            queue.addAll(expected.get(event.at).react(event.time, event.source));
        }
        assertThat(actors.stream().map(actor -> actor.behaviour.seen))
                .containsExactlyElementsOf(
                        expected.stream().map(each -> each.seen).toList());
    }

    @Test
    void aStreamInAnArrayDrawsWhatItsGeneratorWould() {
        Actor actor = new Actor(0, new Shard(1), 7, 1);
        RandomGenerator generator = actor.random("purpose");
        long[] states = {actor.seedOf("purpose")};
        for (int draw = 0; draw < 10; draw++) {
            assertThat(RandomStreams.nextDouble(states, 0)).isEqualTo(generator.nextDouble());
        }
    }

    private static long latencyOf(int entity) {
        return entity % 2 == 0 ? 3 : 40;
    }
}
