package io.rdmasim.sim.conformance;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Time;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Plays both sides' logs at their recorded times, and keeps the lines that our hosts give. */
final class Player {
    private static final long STEP = 250 * MICROSECOND;

    /** The two logs' clocks differ, so one may tell of an event before the other tells of its cause. */
    private static final long PATIENCE = 40 * MILLISECOND;

    /** The latency of the emulation, and the kernel's tick. */
    private static final long NOISE = 12 * MILLISECOND;

    /** The kernel's timer wheel may stretch a wait by this fraction. */
    private static final int SLACK_DIVISOR = 8;

    private static final Pattern TIMED_OUT = Pattern.compile("TIMEWAIT_EXIT|ADDR_ERROR|RETRY_EXC_ERR");

    private final Stage stage;
    private final Program program;
    private final long lead;
    private final ArrayDeque<Recording.Line> lines;
    private final List<String> played = new ArrayList<>();
    private long previous;

    /** Its lines are played {@code lead} early. */
    Player(Stage stage, Program program, Recording recording, long lead) {
        this.stage = stage;
        this.program = program;
        this.lead = lead;
        lines = recording.program().stream()
                .filter(line -> line.side() == program.side)
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    static void playAll(Stage stage, List<Player> players) {
        while (players.stream().anyMatch(player -> !player.lines.isEmpty())) {
            long next = players.stream().mapToLong(Player::nextTime).min().orElseThrow();
            stage.runUntil(Math.max(next, stage.now() + STEP));
            players.forEach(Player::catchUp);
        }
    }

    List<String> played() {
        return played;
    }

    /** A timer's event is looked for a little before it may come, so that one that is too early shows. */
    private long nextTime() {
        Recording.Line line = lines.peek();
        if (line == null) {
            return Time.NEVER;
        }
        if (TIMED_OUT.matcher(line.text()).find()) {
            return earliest(line) - STEP;
        }
        return line.time() - lead - (line.text().startsWith("no ") ? NOISE : 0);
    }

    private long earliest(Recording.Line line) {
        return line.time() - lead - NOISE - (line.time() - previous) / SLACK_DIVISOR;
    }

    private void catchUp() {
        while (nextTime() <= stage.now()) {
            Recording.Line line = lines.element();
            boolean timed = TIMED_OUT.matcher(line.text()).find();
            String ours = program.play(line.text());
            if (ours == null && stage.now() < line.time() + (timed ? NOISE : PATIENCE)) {
                return;
            }
            played.add(
                    ours == null
                            ? "(nothing in time)"
                            : timed && stage.now() < earliest(line) ? "(too early) " + ours : ours);
            previous = lines.remove().time();
        }
    }
}
