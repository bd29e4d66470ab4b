package io.rdmasim.runner.server;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.Deadline;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.kafka.StartTimes;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.recorded.RunStatus;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lists the broker's runs for the page. Reading a run takes a while, so those that have ended are remembered. */
@Singleton
public class RunList {
    /** How long one request reads runs. Those that are left are {@code unread}, and the page asks again. */
    private static final Duration READING = Duration.ofSeconds(2);

    /** A run. An id alone could mean another one after a deletion and an import. */
    private record Identity(String id, Instant started) {}

    /**
     * A run in the list.
     *
     * @param state running, paused, finished, stopped, failed, unreadable or unread
     * @param started in ISO 8601, or empty if the broker cannot tell
     * @param verdict how many expectations held, or why the run has failed
     * @param passed whether it has finished, and has no expectation that failed
     */
    public record Listed(
            String runId,
            String state,
            String started,
            double simulatedS,
            double durationS,
            String verdict,
            boolean passed) {}

    private final Provider<Bus> bus;
    private final Map<Identity, Listed> ended = new ConcurrentHashMap<>();

    RunList(Provider<Bus> bus) {
        this.bus = bus;
    }

    List<Listed> newestFirst() {
        List<String> ids = RunTopics.runIds(bus.get());
        Map<String, Instant> times = StartTimes.of(bus.get(), ids);
        List<Identity> runs = ids.stream()
                .map(id -> new Identity(id, times.getOrDefault(id, Instant.EPOCH)))
                .sorted(Comparator.comparing(Identity::started).reversed())
                .toList();
        ended.keySet().retainAll(Set.copyOf(runs));
        Deadline enough = new Deadline(READING);
        return runs.stream()
                .map(run -> Optional.ofNullable(ended.get(run))
                        .orElseGet(() -> enough.hasPassed() ? bare(run, "unread", "") : read(run)))
                .toList();
    }

    private Listed read(Identity identity) {
        try (RecordedRun run = bus.get().openRun(identity.id)) {
            Listed listed = run.isFinished() ? finished(identity, run) : unfinished(identity, run);
            if (run.isFinished() || listed.state.equals("failed")) {
                ended.put(identity, listed);
            }
            return listed;
        } catch (InfrastructureException | BadInputException e) {
            return bare(identity, "unreadable", String.valueOf(e.getMessage()));
        }
    }

    private static Listed finished(Identity identity, RecordedRun run) {
        long end = run.file().scenario().duration();
        long planned = run.planned().scenario().duration();
        RunResult result = run.result();
        long held =
                result.verdicts().stream().filter(Expectation.Verdict::passed).count();
        return new Listed(
                identity.id,
                end < planned ? "stopped" : "finished",
                started(identity),
                Time.toSeconds(end),
                Time.toSeconds(planned),
                result.verdicts().isEmpty()
                        ? ""
                        : "%s of %s expectations held"
                                .formatted(held, result.verdicts().size()),
                result.passed());
    }

    private static Listed unfinished(Identity identity, RecordedRun run) {
        RunStatus status = run.status();
        String failure = status.failure();
        return new Listed(
                identity.id,
                failure != null ? "failed" : status.isPaused() ? "paused" : "running",
                started(identity),
                Time.toSeconds(status.simulated()),
                Time.toSeconds(run.planned().scenario().duration()),
                failure == null ? "" : failure,
                false);
    }

    private static Listed bare(Identity identity, String state, String verdict) {
        return new Listed(identity.id, state, started(identity), 0, 0, verdict, false);
    }

    private static String started(Identity identity) {
        return identity.started.equals(Instant.EPOCH) ? "" : identity.started.toString();
    }
}
