package io.rdmasim.sim.ulp.collective;

import static io.rdmasim.api.Time.MILLISECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.sim.event.CollectiveEvent;
import io.rdmasim.sim.observe.Recorder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records when a machine's lanes stop making progress in a step, and when they go on. */
final class StallWatch {
    /** A lane that has had no completion for this long is recorded as stalled. */
    private static final long QUIET = 10 * MILLISECOND;

    /** What is known of one lane. */
    private static final class Progress {
        long at;
        /** The connection that the lane was last recorded as waiting for, until it goes on. */
        @Nullable
        Connection stalledOn;
    }

    private final AppContext process;
    private final CollectiveJob job;
    private final Map<Lane, Progress> lanes = new LinkedHashMap<>();
    private final AppTimer timer;
    private int step;

    StallWatch(AppContext process, CollectiveJob job) {
        this.process = process;
        this.job = job;
        timer = process.newTimer(this::check);
    }

    void stepBegan(int newStep, List<Lane> all) {
        step = newStep;
        for (Lane lane : all) {
            lanes.computeIfAbsent(lane, unused -> new Progress()).at = process.now();
        }
        timer.arm(QUIET);
    }

    void progressed(Lane lane) {
        Progress progress = requireNonNull(lanes.get(lane));
        progress.at = process.now();
        Connection awaited = progress.stalledOn;
        if (awaited != null) {
            progress.stalledOn = null;
            Recorder recorder = awaited.nic.adapter().recorder();
            recorder.emit(new CollectiveEvent.Resumed(
                    process.now(),
                    recorder.node(),
                    job.app(),
                    step,
                    awaited.nic.rank,
                    awaited.side().qpn()));
            armForNextLane();
        }
    }

    void stop() {
        timer.cancel();
    }

    private void check() {
        lanes.forEach((lane, progress) -> {
            if (isWatched(lane, progress) && process.now() - progress.at >= QUIET) {
                progress.stalledOn = lane.awaited();
                record(progress.stalledOn, progress.at);
            }
        });
        armForNextLane();
    }

    /** The timer stays off while every lane is stalled, so a long stall costs nothing to simulate. */
    private void armForNextLane() {
        lanes.entrySet().stream()
                .filter(lane -> isWatched(lane.getKey(), lane.getValue()))
                .mapToLong(lane -> lane.getValue().at + QUIET)
                .min()
                .ifPresent(due -> timer.arm(Math.max(0, due - process.now())));
    }

    private static boolean isWatched(Lane lane, Progress progress) {
        return !lane.isDone() && progress.stalledOn == null;
    }

    private void record(Connection awaited, long idleSince) {
        CollectiveEvent.Awaited what = !awaited.sends
                ? CollectiveEvent.Awaited.DATA
                : awaited.awaitsAck() ? CollectiveEvent.Awaited.ACK : CollectiveEvent.Awaited.CREDIT;
        Recorder recorder = awaited.nic.adapter().recorder();
        recorder.emit(new CollectiveEvent.Stalled(
                process.now(),
                recorder.node(),
                job.app(),
                step,
                awaited.nic.rank,
                what,
                awaited.peerRank(),
                what == CollectiveEvent.Awaited.ACK ? awaited.awaitsAckSince() : idleSince,
                awaited.side()));
    }
}
