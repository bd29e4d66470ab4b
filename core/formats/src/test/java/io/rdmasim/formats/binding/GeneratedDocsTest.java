package io.rdmasim.formats.binding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.Json;
import io.rdmasim.sim.scenario.ScenarioSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Keeps the schema and the manual's tables of keys equal to what the records declare. {@code -Dregenerate} rewrites them. */
class GeneratedDocsTest {
    private static final Path DOCS = Path.of(System.getProperty("rdmasim.checkout"), "docs");

    @Test
    void theSchemaIsCurrent() throws IOException {
        assertCurrent("scenario.schema.json", Json.pretty(JsonSchema.of(ScenarioSpec.class)) + "\n");
    }

    @Test
    void theTablesAreCurrentAndHaveEveryKey() throws IOException {
        String scenarios = Files.readString(DOCS.resolve("scenarios.md"));
        String subnet = Files.readString(DOCS.resolve("subnet.md"));
        String roce = Files.readString(DOCS.resolve("roce.md"));
        KeyTables tables = new KeyTables(ScenarioSpec.class, scenarios + subnet + roce);
        assertCurrent("scenarios.md", tables.fill(scenarios));
        assertCurrent("subnet.md", tables.fill(subnet));
        assertCurrent("roce.md", tables.fill(roce));
        assertThat(tables.missing())
                .as("keys whose record needs a <!-- keys: RECORD --> mark in the manual")
                .isEmpty();
    }

    private static void assertCurrent(String name, String generated) throws IOException {
        if (System.getProperty("regenerate") != null) {
            Files.writeString(DOCS.resolve(name), generated);
        }
        assertThat(DOCS.resolve(name))
                .as("stale; docs/contributing.md has the command that rewrites it")
                .usingCharset(UTF_8)
                .hasContent(generated);
    }
}
