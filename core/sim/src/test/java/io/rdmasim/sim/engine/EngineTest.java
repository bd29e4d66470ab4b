package io.rdmasim.sim.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.api.Time;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class EngineTest {
    private static final long LATENCY = 10;

    private Shard shard = new Shard(3);
    private final List<String> log = new ArrayList<>();

    private static final class Note extends Message {
        final String text;

        Note(String text) {
            this.text = text;
        }
    }

    private final class Logger extends Entity {
        final Clock clock = new Clock(this, "test");

        Logger(int id) {
            super(id, shard, 1, LATENCY, 1, null);
        }

        @Override
        protected void receive(Message message) {
            log.add(((Note) message).text + "@" + now());
        }

        Timer timer(String name) {
            return clock.timer(() -> log.add(name + "@" + now()));
        }
    }

    @Test
    void tiesGoToTheScriptThenBySourceThenByItsCounter() {
        Logger first = new Logger(0);
        Logger receiver = new Logger(1);
        Logger last = new Logger(2);
        last.send(new Note("from 2"), 1, 0, 50);
        receiver.timer("own timer").arm(50);
        first.send(new Note("first from 0"), 1, 0, 50);
        first.send(new Note("second from 0"), 1, 0, 50);
        receiver.script(50, 0, () -> log.add("script@50"));
        shard.runUntil(51);
        assertThat(log)
                .containsExactly("script@50", "first from 0@50", "second from 0@50", "own timer@50", "from 2@50");
    }

    @Test
    void anEntityNeverRunsPastWhatCouldStillReachIt() {
        Logger receiver = new Logger(0);
        Logger sender = new Logger(1);
        receiver.timer("early").arm(0);
        receiver.timer("late").arm(12);
        sender.clock.after(1, () -> sender.send(new Note("message"), 0, 0, 1 + LATENCY));
        shard.runUntil(100);
        assertThat(log).containsExactly("early@0", "message@11", "late@12");
    }

    /** As after a cable is pulled and put back, while its old packets are still on their way. */
    @Test
    void aMessageMayOvertakeThoseQueuedOnItsLink() {
        Logger receiver = new Logger(0);
        Logger sender = new Logger(1);
        for (long arrival : new long[] {50, 70, 20, 60, 80}) {
            sender.send(new Note("m"), receiver.id(), 0, arrival);
        }
        shard.runUntil(100);
        assertThat(log).containsExactly("m@20", "m@50", "m@60", "m@70", "m@80");
    }

    @Test
    void aCancelledTimerIsNotTheNextEvent() {
        Logger entity = new Logger(0);
        Timer timer = entity.timer("cancelled");
        timer.arm(500);
        entity.clock.after(5, timer::cancel);
        shard.runUntil(6);
        assertThat(shard.nextTime()).isEqualTo(Time.NEVER);
    }

    @Test
    void stoppingAClockVoidsItsTimers() {
        Logger entity = new Logger(0);
        entity.timer("before").arm(1);
        entity.timer("after").arm(3);
        entity.script(2, 0, entity.clock::stop);
        shard.runUntil(100);
        assertThat(log).containsExactly("before@1");
    }

    @Test
    void aMessageForAShardsPastFailsLoudly() {
        Logger entity = new Logger(0);
        shard.runUntil(100);
        Note late = new Note("late");
        late.address(1, 0, entity.id(), 0, 99);
        assertThatThrownBy(() -> shard.accept(late))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("has run to 100");
    }

    @Test
    void aDistantTimerIsListedAndIsTheNextEventUntilItIsCancelled() {
        Logger entity = new Logger(0);
        Timer first = entity.timer("first");
        first.arm(Time.SECOND);
        entity.timer("second").arm(2 * Time.SECOND);
        entity.timer("third").arm(3 * Time.SECOND);
        new Logger(1).timer("another's").arm(4 * Time.SECOND);

        assertThat(entity.deadlines().get("test").getSum()).isEqualTo(6 * Time.SECOND);
        first.cancel();
        assertThat(shard.nextTime()).isEqualTo(2 * Time.SECOND);
        assertThat(entity.deadlines().get("test").getSum()).isEqualTo(5 * Time.SECOND);
    }

    @Test
    void aDiscardedTimerLeavesTheCalendarAtOnce() {
        Logger entity = new Logger(0);
        Timer discarded = entity.timer("discarded");
        Timer kept = entity.timer("kept");
        kept.arm(Time.SECOND);
        discarded.arm(2 * Time.SECOND);
        discarded.arm(Time.SECOND);
        discarded.discard();

        assertThat(shard.entriesOf(entity)).containsExactly(kept);
    }

    /** A turn that starts with many events, each of which adds more before, among and after the others. */
    @Property(tries = 20, seed = "1")
    void aLongTurnRunsItsEventsInOrder(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        TurnQueue turn = new TurnQueue();
        PriorityQueue<long[]> expected = new PriorityQueue<>(Arrays::compare);
        long now = 0;
        for (long order = 0; order < 3000; order++) {
            long[] key = {now + random.nextInt(random.nextBoolean() ? 5 : 500), order};
            turn.add(key[0], key[1], new Note("m"));
            expected.add(key);
            while (order > 200 && !expected.isEmpty() && (order == 2999 || random.nextBoolean())) {
                assertThat(expected.remove()).containsExactly(turn.firstTime(), turn.firstOrder());
                now = turn.firstTime();
                turn.removeFirst();
            }
        }
        assertThat(turn.isEmpty()).isTrue();
    }

    @Test
    void messagesThatOverflowAnInboxKeepTheirOrder() {
        Logger receiver = new Logger(0);
        Logger sender = new Logger(1);
        IntStream.range(0, 100).forEach(i -> sender.send(new Note("m"), receiver.id(), 0, 100 + i * 37 % 100));

        shard.runUntil(1000);

        assertThat(log)
                .isEqualTo(
                        IntStream.range(100, 200).mapToObj(time -> "m@" + time).toList());
    }

    /** Against a plain table of deadlines. With the larger units, the timers pass through the calendar. */
    @Property(tries = 200, seed = "1")
    void timersFireOnceAtTheirLatestDeadline(@ForAll long seed, @ForAll @IntRange(max = 32) int unitBits) {
        long unit = 1L << unitBits;
        shard = new Shard(1);
        log.clear();
        SplittableRandom random = new SplittableRandom(seed);
        Logger entity = new Logger(0);
        List<Timer> timers =
                IntStream.range(0, 20).mapToObj(i -> entity.timer("t" + i)).toList();
        Map<Integer, Long> deadlines = new LinkedHashMap<>();
        List<String> expected = new ArrayList<>();
        for (int step = 0; step <= 200; step++) {
            long now = step < 200 ? 10 * unit * step : Time.NEVER;
            deadlines.entrySet().stream()
                    .filter(due -> due.getValue() < now)
                    .sorted(Map.Entry.comparingByValue())
                    .forEach(due -> expected.add("t" + due.getKey() + "@" + due.getValue()));
            deadlines.values().removeIf(deadline -> deadline < now);
            int which = random.nextInt(timers.size());
            long delay = unit * random.nextInt(-100, 400);
            deadlines.remove(which);
            if (step < 200 && delay >= 0) {
                deadlines.put(which, now + delay);
            }
            entity.script(
                    now,
                    step,
                    delay >= 0
                            ? () -> timers.get(which).arm(delay)
                            : step % 2 == 0 ? timers.get(which)::cancel : timers.get(which)::discard);
        }
        shard.runUntil(1_000_000 * unit);
        assertThat(log).isEqualTo(expected);
    }

    @Test
    void aStarOfShardsTakesTurns() {
        long none = Time.NEVER;
        Horizons horizons = new Horizons(new long[][] {{none, 10, 10}, {10, none, none}, {10, none, none}});
        assertThat(horizons.of(0, new long[] {100, 105, none}))
                .as("the other side's next time + L")
                .isEqualTo(115);
        assertThat(horizons.of(0, new long[] {100, none, none}))
                .as("its own + 2L")
                .isEqualTo(120);
        assertThat(horizons.of(1, new long[] {none, 500, 100}))
                .as("through the hub")
                .isEqualTo(120);
        assertThat(horizons.lookahead()).isEqualTo(10);
    }
}
