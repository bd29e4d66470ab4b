package io.rdmasim.runtime.rounds;

import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.proto.Amendment;
import io.rdmasim.proto.Announcement;
import io.rdmasim.proto.Grant;
import io.rdmasim.proto.LiveCommand;
import io.rdmasim.proto.Report;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.sim.engine.Horizons;
import io.rdmasim.sim.scenario.Units;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;

/**
 * Coordinates the rounds from shard 0, which holds no hosts. In each round it grants a horizon to each shard that has
 * something due, and waits for their reports. It runs its own shard before the grants or after them, as the {@link
 * Schedule} says. Its decisions depend only on its inbox, so a service that takes over can repeat them.
 */
final class Hub {

    /**
     * The number of ticks in a run without pacing. At a tick every shard gets a turn, so that it reports progress and
     * live commands are not held up by idle time.
     */
    private static final int TICKS = 100;

    private static final int PACED_TICKS_PER_SECOND = 4;

    /** Bounds a round of shards that nothing else holds back, so that their output streams and commands are heard. */
    private static final long LONGEST_ROUND = 10 * Time.MILLISECOND;

    private final ShardSession session;
    private final Steering steering;
    private final Horizons horizons;

    /**
     * For each shard, the next event time that it last reported. {@link #announced} holds the earliest arrival among
     * the packets that spokes have sent it since.
     */
    private final long[] reported;

    private final long[] announced;

    /** The next grant of each shard, which collects senders and faults until it is sent. */
    private final List<Grant.Builder> nextGrants;

    private long end;
    private long round;
    private long tickInterval;
    private long nextTick;

    /** The highest horizon that any shard has been granted. */
    private long granted;

    Hub(ShardSession session, double pace) {
        this.session = session;
        steering = new Steering(session, pace);
        horizons = session.map.horizons(session.scenario);
        end = session.scenario.duration();
        // Until a shard has reported, it may have something due at time 0.
        reported = new long[session.map.count()];
        announced = new long[reported.length];
        Arrays.fill(announced, Time.NEVER);
        nextGrants = Stream.generate(Grant::newBuilder).limit(reported.length).toList();
        setTicks(pace);
    }

    void run() {
        for (long now = 0; now < limit(); now = Arrays.stream(nextTimes()).min().orElseThrow()) {
            steering.awaitTurn(now, round);
            boolean tick = now >= nextTick;
            nextTick = tick ? now + tickInterval : nextTick;
            int turns = session.schedule == Schedule.TOGETHER ? runTogether(now, tick) : runInTurns(tick);
            collectReports(turns);
            if (turns > 0) {
                steering.release().forEach(this::obey);
            }
            round++;
        }
        steering.awaitTurn(end, round + 1);
        if (isStopped()) {
            session.endAt(end);
            session.run(round, end, false);
        }
        for (int spoke = 1; spoke < reported.length; spoke++) {
            grant(spoke, nextGrants.get(spoke).setHorizon(end).setLast(true));
        }
        steering.reportProgress();
        session.finish(round, end);
    }

    private boolean isStopped() {
        return end < session.scenario.duration();
    }

    /** Returns how far the rounds go. The spokes learn of a stop from their last grant, which must leave them the last picosecond. */
    private long limit() {
        return isStopped() ? end - 1 : end;
    }

    private long[] nextTimes() {
        long[] next = new long[reported.length];
        next[Parties.HUB] = Math.min(session.nextTime(), Math.min(announced[Parties.HUB], nextTick));
        for (int spoke = 1; spoke < next.length; spoke++) {
            next[spoke] = Math.min(reported[spoke], Math.min(announced[spoke], session.earliestFor(spoke)));
        }
        return next;
    }

    private int runInTurns(boolean tick) {
        runHub(Math.min(limit(), horizons.of(Parties.HUB, nextTimes())), tick);
        long[] next = nextTimes();
        return grantTurns(shard -> Math.min(limit(), horizons.of(shard, next)), tick);
    }

    /**
     * Takes every shard to have something due now. A shard that ran as far as it safely could would be a latency ahead of
     * its neighbours, and from then on they would take turns.
     */
    private int runTogether(long now, boolean tick) {
        long[] due = new long[reported.length];
        Arrays.fill(due, now);
        long furthest = Math.min(limit(), now + LONGEST_ROUND);
        IntToLongFunction horizon = shard -> Math.min(furthest, horizons.of(shard, due));
        int turns = grantTurns(horizon, tick);
        runHub(horizon.applyAsLong(Parties.HUB), tick);
        return turns;
    }

    private void runHub(long horizon, boolean tick) {
        granted = Math.max(granted, horizon);
        announced[Parties.HUB] = Time.NEVER;
        session.run(round, horizon, tick);
    }

    /** Returns how many shards were given a turn. */
    private int grantTurns(IntToLongFunction horizonOf, boolean tick) {
        long[] next = nextTimes();
        int turns = 0;
        for (int spoke = 1; spoke < next.length; spoke++) {
            long horizon = horizonOf.applyAsLong(spoke);
            if (tick || next[spoke] < horizon) {
                grant(spoke, nextGrants.get(spoke).setHorizon(horizon).setTick(tick));
                turns++;
            }
        }
        return turns;
    }

    private void grant(int spoke, Grant.Builder grant) {
        List<Integer> senders = grant.getSendersList().stream().sorted().toList();
        granted = Math.max(granted, grant.getHorizon());
        session.send(
                spoke,
                round,
                RoundMessage.newBuilder()
                        .setGrant(grant.clearSenders().addAllSenders(senders).build()));
        grant.clear();
        announced[spoke] = Time.NEVER;
    }

    private void collectReports(int count) {
        for (int i = 0; i < count; i++) {
            ShardSession.Received received = steering.nextReport();
            int spoke = received.key().getSource();
            if (received.key().getRound() != round) {
                throw new DamagedLogException("the log is damaged: shard %s reported round %s during round %s"
                        .formatted(spoke, received.key().getRound(), round));
            }
            Report report = received.message().getReport();
            session.accept(received.message());
            reported[spoke] = report.getNextTime();
            for (Announcement sent : report.getSentList()) {
                announced[sent.getShard()] = Math.min(announced[sent.getShard()], sent.getEarliestArrival());
                if (sent.getShard() != Parties.HUB) {
                    nextGrants.get(sent.getShard()).addSenders(spoke);
                }
            }
        }
    }

    /** Applies a live command. A change takes effect at the first whole microsecond that no shard has reached. */
    private void obey(LiveCommand command) {
        long time = (granted / Time.MICROSECOND + 1) * Time.MICROSECOND;
        Amendment.Builder amendment = Amendment.newBuilder().setCommandId(command.getId());
        if (command.hasPace()) {
            setTicks(command.getPace());
        } else if (command.getStop() && time < end) {
            end = time;
            session.amend(round, amendment.setEnd(end));
        } else if (command.hasFault()) {
            try {
                amendment.setFault(addFault(command.getFault(), time));
            } catch (BadInputException e) {
                amendment.setRefusal(String.valueOf(e.getMessage()));
            }
            session.amend(round, amendment);
        }
    }

    /** Schedules a live fault on all shards, and returns its YAML with an absolute time, for the scenario. */
    private String addFault(String yaml, long time) {
        Setting fault = Yaml.parse(yaml, "fault");
        long at = time + (fault.has("at") ? fault.get("at").time() : 0);
        if (at >= end) {
            throw new BadInputException("fault", Injection.tooLate(end));
        }
        String timed = Yaml.write(fault.with("at", Units.formatTime(at)));
        session.addFault(timed);
        for (int spoke = 1; spoke < reported.length; spoke++) {
            nextGrants.get(spoke).addFaults(timed);
            reported[spoke] = Math.min(reported[spoke], at);
        }
        return timed;
    }

    private void setTicks(double pace) {
        long paced = pace > 0 ? (long) (pace * Time.SECOND / PACED_TICKS_PER_SECOND) : Time.NEVER;
        tickInterval = Math.max(Time.MICROSECOND, Math.min(paced, session.scenario.duration() / TICKS));
    }
}
