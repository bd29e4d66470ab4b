package io.rdmasim.formats.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.series.Effects;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.sim.scenario.Scenario;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/** A run's {@code summary.json}. It carries a checksum, so that a damaged digest is not taken for that of another result. */
public final class SummaryFile {
    private static final int FORMAT = 1;
    private static final String CHECKSUM = "checksum";
    private static final int FIRST_MODEL_WITH_CHECKSUM = 6;

    private final JsonNode json;

    private SummaryFile(JsonNode json) {
        this.json = json;
    }

    /**
     * Reads a folder's summary. The result is empty if the run did not finish. It throws {@link BadInputException} if
     * the file is damaged.
     */
    public static Optional<SummaryFile> in(Path folder) {
        Path file = folder.resolve(RunFolder.SUMMARY_FILE);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        try {
            return Optional.of(new SummaryFile(checked(Json.read(file), file)));
        } catch (JsonProcessingException e) {
            throw damaged(file, "it is not valid JSON");
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    public static void write(
            Path folder,
            String runId,
            Scenario scenario,
            RunResult result,
            Effects effects,
            Execution execution,
            Duration wall)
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
        summary.putAll(effects.json());
        summary.put("model_version", Scenario.MODEL_VERSION);
        summary.put("execution", execution);
        JsonNode asRead = Json.read(new ByteArrayInputStream(Json.line(summary).getBytes(UTF_8)));
        summary.put(CHECKSUM, checksumOf(asRead));
        Json.write(folder.resolve(RunFolder.SUMMARY_FILE), summary);
    }

    public String runId() {
        return json.path("run_id").asText();
    }

    public long seed() {
        return json.path("seed").asLong();
    }

    public StoredRun.Ending ending() {
        Map<String, Number> metrics = new TreeMap<>();
        json.path("metrics")
                .properties()
                .forEach(
                        metric -> metrics.put(metric.getKey(), metric.getValue().numberValue()));
        return new StoredRun.Ending(
                json.path("digest").asText(),
                metrics,
                json.path("findings").valueStream().toList());
    }

    private static JsonNode checked(JsonNode json, Path file) {
        if (json.path("format").asInt() > FORMAT) {
            throw new BadInputException(file.toString(), "is damaged, or was written by a later release");
        }
        boolean complete = json.path("run_id").isTextual()
                && json.path("seed").isNumber()
                && json.path("digest").asText().matches("[0-9a-f]{16}")
                && json.path("metrics").isObject()
                && json.path("metrics").valueStream().allMatch(JsonNode::isNumber)
                && json.path("findings").isArray()
                && json.path("model_version").isInt();
        if (!complete) {
            throw damaged(file, "a key is missing, or has a value of the wrong kind");
        }
        boolean sealed = json.has(CHECKSUM) || json.path("model_version").asInt() >= FIRST_MODEL_WITH_CHECKSUM;
        if (sealed && !json.path(CHECKSUM).asText().equals(checksumOf(json))) {
            throw damaged(file, "its checksum does not match its contents");
        }
        return json;
    }

    private static BadInputException damaged(Path file, String cause) {
        return new BadInputException(file.toString(), "is damaged: " + cause);
    }

    private static String checksumOf(JsonNode summary) {
        CRC32 crc = new CRC32();
        crc.update(canonical(summary).getBytes(UTF_8));
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }

    /**
     * Returns a canonical text for the checksum, so that another layout, order of keys or spelling of a number does not
     * count as damage.
     */
    private static String canonical(JsonNode value) {
        if (value.isObject()) {
            return value.propertyStream()
                    .filter(property -> !property.getKey().equals(CHECKSUM))
                    .map(property -> property.getKey() + ":" + canonical(property.getValue()))
                    .sorted()
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (value.isArray()) {
            return value.valueStream().map(SummaryFile::canonical).collect(Collectors.joining(",", "[", "]"));
        }
        return value.isNumber() ? Double.toHexString(value.asDouble()) : value.asText();
    }
}
