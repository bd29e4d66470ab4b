package io.rdmasim.runtime.rounds;

import io.rdmasim.proto.LiveCommand;
import io.rdmasim.proto.Progress;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.runtime.Pacer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the hub's inbox, which mixes the shards' reports with live commands. A pause or a pace only makes the hub wait.
 * A command that affects the rounds is held until the next reports are in, so the round in which it takes effect
 * depends only on the log, and not on when it was read.
 */
final class Steering {
    private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(500);

    /** The hub rechecks its pace, and whether it must give up its shard, at least this often. */
    private static final Duration LONGEST_WAIT = Duration.ofMillis(200);

    private final ShardSession session;
    private final Set<String> seen = new HashSet<>();
    private final List<LiveCommand> held = new ArrayList<>();
    private ShardLog.@Nullable Entry unread;
    private long progressReportedAt = System.nanoTime();
    private Pacer pacer;
    private double pace;
    private boolean paused;
    private boolean stopping;
    private boolean steered;
    private long now;
    private long round;

    Steering(ShardSession session, double pace) {
        this.session = session;
        this.pace = pace;
        pacer = new Pacer(pace);
    }

    /**
     * Waits until pace and pause allow the run to advance to {@code time}. A report that is already in the inbox ends
     * the wait, because it shows that an earlier holder of the hub got further.
     */
    void awaitTurn(long time, long nextRound) {
        round = nextRound;
        for (Duration wait = waitFor(time); !wait.isZero() && unread == null; wait = waitFor(time)) {
            if (steered) {
                reportProgress();
            }
            take(session.poll(wait.compareTo(LONGEST_WAIT) < 0 ? wait : LONGEST_WAIT));
        }
        now = time;
        if (unread != null) {
            pacer = new Pacer(pace, time);
        }
        if (steered || System.nanoTime() - progressReportedAt >= PROGRESS_INTERVAL.toNanos()) {
            reportProgress();
        }
    }

    ShardSession.Received nextReport() {
        while (unread == null) {
            take(session.await());
        }
        ShardSession.Received report = session.parse(unread);
        unread = null;
        return report;
    }

    /** Returns the held commands and forgets them. Call it only directly after collecting a round's reports. */
    List<LiveCommand> release() {
        List<LiveCommand> due = List.copyOf(held);
        held.clear();
        return due;
    }

    void reportProgress() {
        session.note(StatusNote.newBuilder()
                .setProgress(Progress.newBuilder()
                        .setSimulated(now)
                        .setRounds(round)
                        .setPaused(paused && !stopping)
                        .setPace(pace)));
        progressReportedAt = System.nanoTime();
        steered = false;
    }

    private Duration waitFor(long time) {
        return stopping ? Duration.ZERO : paused ? LONGEST_WAIT : pacer.waitFor(time);
    }

    private void take(ShardLog.@Nullable Entry message) {
        if (message == null || message.key().getSource() != Parties.REMOTE) {
            unread = message;
            return;
        }
        LiveCommand command = session.parse(message, LiveCommand.parser());
        if (seen.add(command.getId())) {
            held.add(command);
            paused = command.hasPaused() ? command.getPaused() : paused;
            pace = command.hasPace() ? command.getPace() : pace;
            stopping |= command.getStop();
            pacer = new Pacer(pace, now);
            // The change is reported only between rounds, so a run that says it is paused has really stopped.
            steered = true;
        }
    }
}
