package io.rdmasim.runner.server;

import io.rdmasim.analysis.RunOverview;
import io.rdmasim.api.Time;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.kafka.Deadline;
import io.rdmasim.kafka.LiveRun;
import io.rdmasim.runner.page.Report;
import io.rdmasim.runner.page.RunJson;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.scenario.Scenario;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows one run for the page, on a thread of its own, for as long as somebody asks. */
final class Watch implements RunListener {
    private static final Duration IDLE = Duration.ofMinutes(2);

    private final LiveRun live;
    private final Scenario scenario;
    private final RunOverview overview;
    private final long[] bytes;
    private final long[] times;
    private long[] load;
    private Map<String, Object> run;
    private long reached;
    private boolean complete;
    private @Nullable RuntimeException failure;
    private volatile Deadline wanted = new Deadline(IDLE);

    Watch(LiveRun live) {
        this.live = live;
        scenario = live.atStart().file().scenario();
        overview = new RunOverview(scenario);
        int nodes = scenario.topology().nodes().size();
        bytes = new long[nodes];
        times = new long[nodes];
        load = new long[nodes];
        run = RunJson.of(live.atStart());
    }

    void follow() {
        try (live) {
            while (!isStale() && live.step(this)) {}
            RecordedRun record = live.record();
            Map<String, Object> ending = RunJson.of(record);
            synchronized (this) {
                run = ending;
                complete = true;
                if (record.isFinished()) {
                    reached = record.file().scenario().duration();
                    load = Report.meanLoad(record.file().scenario(), record.total());
                }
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

    void dismiss() {
        wanted = new Deadline(Duration.ZERO);
    }

    /** Returns the run's state and its overview so far. {@code complete} is true once they will not change again. */
    synchronized Map<String, Object> json() {
        if (failure != null) {
            // A failure is reported once. The next request then starts a new watch.
            dismiss();
            throw failure;
        }
        wanted = new Deadline(IDLE);
        Map<String, Object> json = overview.json(reached);
        json.put("load", load.clone());
        json.put("run", run);
        json.put("complete", complete);
        return json;
    }

    @Override
    public synchronized void observed(Observation observation) {
        if (observation instanceof Event event) {
            overview.accept(event);
        }
    }

    /** A node's load is what it sent between its shard's last two notes. */
    @Override
    public synchronized void reached(long time) {
        reached = Math.max(reached, time);
        if (!live.atStart().isFinished()) {
            run = RunJson.unfinished(live.atStart().id(), scenario, live.status());
        }
        long[] bytesBefore = bytes.clone();
        long[] timesBefore = times.clone();
        live.loads(bytes, times);
        for (int node = 0; node < load.length; node++) {
            if (times[node] > timesBefore[node]) {
                load[node] =
                        Math.round((bytes[node] - bytesBefore[node]) / Time.toSeconds(times[node] - timesBefore[node]));
            }
        }
    }
}
