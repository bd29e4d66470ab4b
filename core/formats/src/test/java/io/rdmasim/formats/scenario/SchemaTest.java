package io.rdmasim.formats.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.yaml.BadSetting;
import io.rdmasim.sim.scenario.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the editors' schema to what the readers take. */
class SchemaTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("rdmasim.checkout"));
    private static final Path FILE = CHECKOUT.resolve("docs/scenario.schema.json");
    private static final String HEAD = "duration: 1s\nfabric: {topology: 'star:3'}\n";

    @Test
    void itTakesEveryShippedScenarioAndRefusesMistakes() throws IOException {
        Schema schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(Files.readString(FILE));

        try (Stream<Path> files = Files.walk(CHECKOUT.resolve("scenarios")).filter(Files::isRegularFile)) {
            assertThat(files)
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(schema.validate(Files.readString(file), InputFormat.YAML))
                            .as("%s", file)
                            .isEmpty());
        }
        assertThat(List.of(
                        "fault: []",
                        "apps: [{app: server, hosts: h1, fanout: 2}]",
                        "faults: [{do: crash, hosts: h1, at: 5}]"))
                .allSatisfy(mistake -> assertThat(schema.validate(HEAD + mistake, InputFormat.YAML))
                        .isNotEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /                 | zz: 1
            /$defs/manager/   | sm: {zz: 1}
            /$defs/partition/ | sm: {partitions: [{zz: 1}]}
            /$defs/machine/   | machines: [{zz: 1}]
            /$defs/quirks/    | machines: [{quirks: {zz: 1}}]
            /$defs/costs/     | machines: [{costs: {zz: 1}}]
            /$defs/ipoib/     | machines: [{ipoib: {zz: 1}}]
            /$defs/qp/        | apps: [{app: rc-pingpong, hosts: h1, to: h2, qp: {zz: 1}}]
            /$defs/reconnect/ | apps: [{app: client, hosts: h1, to: h2, reconnect: {zz: 1}}]
            /$defs/rolling/   | faults: [{do: crash, hosts: h1, rolling: {zz: 1}}]
            """)
    void eachMappingHasTheReadersKeys(String pointer, String unknownKey) throws IOException {
        assertKeys(Json.read(FILE).at(pointer + "properties"), HEAD + unknownKey);
    }

    @Test
    void soHaveTheFabricAndEachKindOfAppAndFault() throws IOException {
        JsonNode parts = Json.read(FILE).required("$defs");
        assertKeys(parts.at("/fabric/properties"), "duration: 1s\nfabric: {zz: 1}");
        Map.of("app", "app", "fault", "do")
                .forEach((part, key) -> assertThat(parts.at("/" + part + "/allOf"))
                        .isNotEmpty()
                        .allSatisfy(rule -> assertThat(rule.at("/if/properties/" + key + "/enum"))
                                .isNotEmpty()
                                .allSatisfy(kind -> assertKeys(
                                        rule.at("/then/properties"),
                                        HEAD + "%ss: [{%s: %s, zz: 1}]".formatted(part, key, kind)))));

        assertThat(parts.at("/fault/properties/do/enum")).hasSameSizeAs(Fault.Kind.values());
        assertThatThrownBy(() -> ScenarioFile.of(new ScenarioText(HEAD + "apps: [{hosts: h1}]", null)))
                .satisfies(missing -> assertThat(parts.at("/app/properties/app/anyOf/0/enum"))
                        .map(JsonNode::asText)
                        .containsExactlyInAnyOrder(missing.getMessage()
                                .replaceAll(".*missing: |, or .*", "")
                                .split(", ", -1)));
    }

    private static void assertKeys(JsonNode properties, String yaml) {
        assertThatThrownBy(() -> ScenarioFile.of(new ScenarioText(yaml, null)))
                .isInstanceOfSatisfying(
                        BadSetting.class,
                        unknown -> assertThat(properties.fieldNames())
                                .toIterable()
                                .as(yaml)
                                .isNotEmpty()
                                .containsExactlyInAnyOrderElementsOf(unknown.knownKeys()));
    }
}
