package io.rdmasim.runner.page;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.Time;
import io.rdmasim.formats.run.FindingJson;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.recorded.RunStatus;
import io.rdmasim.sim.scenario.Scenario;
import java.util.LinkedHashMap;
import java.util.Map;

/** Builds the JSON of a run's state and progress, with its summary once it has finished. */
public final class RunJson {
    private RunJson() {}

    public static Map<String, Object> of(RecordedRun run) {
        RunStatus status = run.status();
        Scenario scenario = run.file().scenario();
        Map<String, Object> json = run.isFinished()
                ? finished(run.id(), scenario, run.planned().scenario().duration(), run.result())
                : unfinished(run.id(), scenario, status);
        json.put("rounds", status.rounds());
        return json;
    }

    public static Map<String, Object> unfinished(String runId, Scenario scenario, RunStatus status) {
        String failure = status.failure();
        Map<String, Object> json = start(runId, failure == null ? "running" : "failed", status.simulated(), scenario);
        json.put("paused", status.isPaused());
        json.put("pace", status.pace());
        if (failure != null) {
            json.put("error", failure);
        }
        return json;
    }

    static Map<String, Object> finished(String runId, Scenario scenario, long plannedDuration, RunResult result) {
        Map<String, Object> summary = new LinkedHashMap<>();
        summary.put("seed", scenario.seed());
        summary.put("digest", result.digest());
        summary.put("passed", result.passed());
        summary.put("metrics", result.metrics());
        summary.put("expectations", result.verdicts());
        summary.put("findings", result.findings().stream().map(FindingJson::of).toList());
        Map<String, Object> json = start(runId, "finished", scenario.duration(), scenario);
        json.put("stopped", scenario.duration() < plannedDuration);
        json.put("planned_duration_s", Time.toSeconds(plannedDuration));
        json.put("summary", summary);
        return json;
    }

    private static Map<String, Object> start(String runId, String state, long simulated, Scenario scenario) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("run_id", runId);
        json.put("state", state);
        json.put("simulated_s", Time.toSeconds(simulated));
        json.put("duration_s", Time.toSeconds(scenario.duration()));
        return json;
    }
}
