package io.rdmasim.bus;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.Pacer;
import io.rdmasim.proto.Announcement;
import io.rdmasim.proto.Grant;
import io.rdmasim.proto.Report;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.sim.engine.Horizons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Shard 0, which holds switches and closes the rounds. It takes its own turn, grants a horizon to each shard that has
 * something due, and waits for their reports. Its decisions follow from its inbox alone, so they can be made again.
 */
final class Hub {
    static final int SHARD = 0;
    private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(500);

    private final ShardSession session;
    private final Pacer pacer;
    private final Horizons horizons;
    private final long end;
    /** By shard: its own next event as it last reported it, and the first arrival that other spokes have sent it since. */
    private final long[] reported;

    private final long[] announced;
    private final List<List<Integer>> senders;
    private long round;

    Hub(ShardSession session, Pacer pacer) {
        this.session = session;
        this.pacer = pacer;
        horizons = session.map.horizons(session.scenario.fabric());
        end = session.scenario.duration();
        // Until a shard has reported, it may have something due at time 0.
        reported = new long[session.map.count()];
        announced = new long[reported.length];
        Arrays.fill(announced, Time.NEVER);
        senders = Stream.<List<Integer>>generate(ArrayList::new)
                .limit(reported.length)
                .toList();
    }

    void run() {
        Deadline nextProgress = new Deadline(PROGRESS_INTERVAL);
        for (long now = 0; now < end; now = Arrays.stream(nextTimes()).min().orElseThrow()) {
            keepPace(now);
            session.run(round, horizon(SHARD, nextTimes()));
            collectReports(grantTurns());
            round++;
            if (nextProgress.hasPassed()) {
                session.reportProgress(now, round);
                nextProgress = new Deadline(PROGRESS_INTERVAL);
            }
        }
        keepPace(end);
        for (int spoke = 1; spoke < reported.length; spoke++) {
            grant(spoke, end, true);
        }
        session.reportProgress(end, round + 1);
        session.finish(round);
    }

    private long[] nextTimes() {
        long[] next = new long[reported.length];
        next[SHARD] = session.shard.nextTime();
        for (int spoke = 1; spoke < next.length; spoke++) {
            next[spoke] = Math.min(reported[spoke], Math.min(announced[spoke], session.earliestFor(spoke)));
        }
        return next;
    }

    private long horizon(int shard, long[] nextTimes) {
        return Math.min(end, horizons.of(shard, nextTimes));
    }

    /** Returns how many shards were given a turn. */
    private int grantTurns() {
        long[] next = nextTimes();
        int granted = 0;
        for (int spoke = 1; spoke < next.length; spoke++) {
            long horizon = horizon(spoke, next);
            if (next[spoke] < horizon) {
                grant(spoke, horizon, false);
                granted++;
            }
        }
        return granted;
    }

    private void grant(int spoke, long horizon, boolean last) {
        Grant grant = Grant.newBuilder()
                .setHorizon(horizon)
                .addAllSenders(senders.get(spoke).stream().sorted().toList())
                .setLast(last)
                .build();
        session.send(spoke, round, RoundMessage.newBuilder().setGrant(grant));
        senders.get(spoke).clear();
        announced[spoke] = Time.NEVER;
    }

    private void collectReports(int count) {
        for (int i = 0; i < count; i++) {
            ShardSession.Received received = session.receive();
            int spoke = received.key().getSource();
            if (received.key().getRound() != round) {
                throw new IllegalStateException("shard %s reported round %s during round %s"
                        .formatted(spoke, received.key().getRound(), round));
            }
            Report report = received.message().getReport();
            session.accept(received.message());
            reported[spoke] = report.getNextTime();
            for (Announcement sent : report.getSentList()) {
                announced[sent.getShard()] = Math.min(announced[sent.getShard()], sent.getEarliestArrival());
                senders.get(sent.getShard()).add(spoke);
            }
        }
    }

    private void keepPace(long time) {
        while (!pacer.waitFor(time).isZero()) {
            session.checkRunning();
            Deadline.pause();
        }
    }
}
