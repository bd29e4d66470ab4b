package io.rdmasim.formats.run;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The files that a run leaves. The summary comes last, so a folder without one holds a run that did not finish. */
public final class RunFolder {
    public static final String SUMMARY_FILE = "summary.json";
    public static final String EVENTS_FILE = "events.pb.gz";
    public static final String OUTPUT_FILE = "output.txt";
    public static final String REPORT_FILE = "report.html";
    public static final String INTERRUPTED_FILE = "interrupted.txt";
    private static final String CLUSTER_FOLDER = "cluster";
    private static final int FORMAT = 1;

    private final Path folder;

    /** Refuses a folder in which a run would overwrite anything. Writes nothing yet. */
    public RunFolder(Path folder) {
        this.folder = folder;
        for (String name : List.of(
                SUMMARY_FILE,
                EVENTS_FILE,
                OUTPUT_FILE,
                REPORT_FILE,
                INTERRUPTED_FILE,
                CLUSTER_FOLDER,
                ScenarioText.SCENARIO_FILE,
                ScenarioText.TOPOLOGY_FILE,
                ScenarioText.TABLES_FILE)) {
            if (Files.exists(folder.resolve(name))) {
                throw new BadInputException(
                        folder.toString(),
                        "already holds " + name + ", which a run would overwrite; give --out another folder");
            }
        }
    }

    /** Makes the folder, writes the scenario, and opens the events file. That of a {@code replay} says so. */
    public TimelineWriter begin(ScenarioFile file, boolean replay) {
        ScenarioText scenario = file.text();
        try {
            Files.createDirectories(folder);
            Files.writeString(folder.resolve(ScenarioText.SCENARIO_FILE), scenario.yaml());
            if (scenario.topology() != null) {
                Files.writeString(folder.resolve(ScenarioText.TOPOLOGY_FILE), scenario.topology());
            }
            if (scenario.tables() != null) {
                Files.writeString(folder.resolve(ScenarioText.TABLES_FILE), scenario.tables());
            }
            return new TimelineWriter(
                    folder.resolve(EVENTS_FILE), file.scenario().topology(), replay);
        } catch (IOException e) {
            throw BadInputException.of(folder, e);
        }
    }

    /** Live commands have changed it since the run began. */
    public void replaceScenario(ScenarioFile file) throws IOException {
        Files.writeString(
                folder.resolve(ScenarioText.SCENARIO_FILE), file.text().yaml());
    }

    /** Does nothing, and returns false, if the run had not begun or had ended. */
    public boolean markInterrupted() throws IOException {
        boolean underWay = Files.exists(folder.resolve(EVENTS_FILE)) && !Files.exists(folder.resolve(SUMMARY_FILE));
        if (underWay) {
            Files.writeString(
                    folder.resolve(INTERRUPTED_FILE),
                    "This run was interrupted. Its events stop early, and it has no summary.\n");
        }
        return underWay;
    }

    public Path path() {
        return folder;
    }

    /** Where a cluster that was started for this run keeps its topics and logs. */
    public Path clusterFolder() {
        return folder.resolve(CLUSTER_FOLDER);
    }

    public void writeSummary(String runId, Scenario scenario, RunResult result, Execution execution, Duration wall)
            throws IOException {
        Map<String, Object> summary = new LinkedHashMap<>();
        summary.put("format", FORMAT);
        summary.put("run_id", runId);
        summary.put("seed", scenario.seed());
        summary.put("digest", result.digest());
        summary.put("passed", result.passed());
        summary.put("simulated_s", Time.toSeconds(scenario.duration()));
        summary.put("wall_s", wall.toMillis() / 1000.0);
        summary.put("metrics", result.metrics());
        summary.put("expectations", result.verdicts());
        summary.put("findings", result.findings().stream().map(FindingJson::of).toList());
        summary.put(
                "invariants", result.invariants().stream().map(FindingJson::of).toList());
        summary.put("model_version", Scenario.MODEL_VERSION);
        summary.put("execution", execution);
        Json.write(folder.resolve(SUMMARY_FILE), summary);
    }
}
