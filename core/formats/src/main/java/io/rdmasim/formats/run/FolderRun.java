package io.rdmasim.formats.run;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.proto.TimelineHeader;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A run's folder, opened for reading. */
public final class FolderRun implements StoredRun {
    private final Path folder;
    private final TimelineHeader header;
    private final ScenarioText text;
    private final ScenarioFile file;
    private final @Nullable JsonNode summary;

    public FolderRun(Path folder) {
        this.folder = folder;
        try (TimelineReader reader = new TimelineReader(folder)) {
            header = reader.header();
        }
        Path scenario = folder.resolve(ScenarioText.SCENARIO_FILE);
        if (!Files.exists(scenario)) {
            throw new BadInputException(
                    folder.toString(), "has " + RunFolder.EVENTS_FILE + " but no " + ScenarioText.SCENARIO_FILE);
        }
        text = new ScenarioText(
                TextFiles.read(scenario), optional(ScenarioText.TOPOLOGY_FILE), optional(ScenarioText.TABLES_FILE));
        file = ScenarioFile.of(text);
        if (!file.scenario().topology().nodes().stream()
                .map(NodeSpec::name)
                .toList()
                .equals(header.getNodesList())) {
            throw new BadInputException(scenario.toString(), "its topology is not the one that the events are of");
        }
        summary = summaryIn(folder).orElse(null);
    }

    /** Empty if the run did not finish. */
    public static Optional<JsonNode> summaryIn(Path folder) {
        Path file = folder.resolve(RunFolder.SUMMARY_FILE);
        try {
            return Files.exists(file) ? Optional.of(Json.read(file)) : Optional.empty();
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    @Override
    public String id() {
        return summary == null
                ? String.valueOf(folder.toAbsolutePath().normalize().getFileName())
                : summary.path("run_id").asText();
    }

    @Override
    public ScenarioFile file() {
        return file;
    }

    @Override
    public int modelVersion() {
        return header.getModelVersion();
    }

    @Override
    public Optional<String> obstacle() {
        return header.getReplay()
                ? Optional.of(folder + " holds the events of a replay, so it cannot be executed again")
                : StoredRun.super.obstacle();
    }

    @Override
    public ScenarioFile executable(Supplier<AppClasses> classes) {
        return ScenarioFile.of(text, classes.get());
    }

    @Override
    public Timeline events() {
        return new TimelineReader(folder);
    }

    @Override
    public Optional<Ending> ending() {
        if (summary == null) {
            return Optional.empty();
        }
        Map<String, Number> metrics = new TreeMap<>();
        summary.path("metrics")
                .properties()
                .forEach(
                        metric -> metrics.put(metric.getKey(), metric.getValue().numberValue()));
        return Optional.of(new Ending(
                summary.path("digest").asText(),
                metrics,
                summary.path("findings").valueStream().toList()));
    }

    @Override
    public Optional<RecordedTraffic> traffic() {
        return Optional.empty();
    }

    @Override
    public void close() {}

    private @Nullable String optional(String name) {
        return Files.exists(folder.resolve(name)) ? TextFiles.read(folder.resolve(name)) : null;
    }
}
