package io.rdmasim.runner.server;

import io.rdmasim.analysis.series.RunSeries;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.kafka.Deadline;
import io.rdmasim.kafka.LiveRun;
import io.rdmasim.proto.Load;
import io.rdmasim.runner.page.MapShades;
import io.rdmasim.runner.page.Picture;
import io.rdmasim.runner.page.RunJson;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Samples;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows one run for the page, on a thread of its own, for as long as somebody asks. */
final class Watch implements RunListener {
    private static final Duration IDLE = Duration.ofMinutes(2);

    private final LiveRun live;
    private final Scenario scenario;
    private final Picture picture;
    private final RunSeries series;
    private Map<String, Object> run;
    private Optional<String> stall = Optional.empty();
    private long reached;
    private boolean complete;
    private @Nullable RuntimeException failure;
    private volatile Deadline wanted = new Deadline(IDLE);

    Watch(LiveRun live) {
        this.live = live;
        scenario = live.atStart().file().scenario();
        picture = new Picture(scenario);
        series = new RunSeries(scenario);
        run = RunJson.of(live.atStart());
    }

    void follow() {
        try (live) {
            live.status().onLoad(this::reported);
            while (!isStale() && live.step(this)) {
                stalled(live.stall());
            }
            if (!isStale()) {
                ended(live.record());
            }
        } catch (RuntimeException e) {
            synchronized (this) {
                failure = e;
            }
        }
    }

    boolean isStale() {
        return wanted.hasPassed();
    }

    void expire() {
        wanted = new Deadline(Duration.ZERO);
    }

    /** Returns the run's state and its picture so far. {@code complete} is true once they will not change again. */
    synchronized Map<String, Object> json() {
        renew();
        Map<String, Object> json = picture.json(series, reached);
        json.put("run", run);
        stall.ifPresent(cause -> json.put("stall", cause));
        json.put("complete", complete);
        return json;
    }

    synchronized MapShades.Frame frameAt(long time) {
        renew();
        return picture.shades().frameAt(time, reached);
    }

    @Override
    public synchronized void observed(Observation observation) {
        if (observation instanceof Event event) {
            picture.accept(event);
            series.accept(event);
        }
    }

    @Override
    public synchronized void sampled(Samples samples) {
        series.add(samples);
    }

    @Override
    public synchronized void reached(long time) {
        reached = Math.max(reached, time);
        if (!live.atStart().isFinished()) {
            run = RunJson.unfinished(live.atStart().id(), scenario, live.status());
        }
    }

    private void renew() {
        if (failure != null) {
            // A failure is reported once. The next request then starts a new watch.
            expire();
            throw failure;
        }
        wanted = new Deadline(IDLE);
    }

    private synchronized void reported(Load load) {
        Iterator<Long> sent = load.getSentBytesList().iterator();
        for (int node = 0; node < scenario.topology().nodes().size() && sent.hasNext(); node++) {
            if (live.atStart().map().shardOf(node) == load.getShard()) {
                picture.shades().reported(node, load.getSimulated(), sent.next());
            }
        }
    }

    private synchronized void stalled(Optional<String> cause) {
        stall = cause;
    }

    private void ended(RecordedRun record) {
        Map<String, Object> ending = RunJson.of(record);
        Tally totals = record.isFinished() ? record.total() : null;
        synchronized (this) {
            run = ending;
            stall = Optional.empty();
            complete = true;
            if (totals != null) {
                reached = record.file().scenario().duration();
                series.finish(totals, reached);
                picture.shades().finish(totals, reached);
            }
        }
    }
}
