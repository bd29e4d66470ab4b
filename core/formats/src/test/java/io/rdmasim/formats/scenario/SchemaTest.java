package io.rdmasim.formats.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tries the editors' schema with a real validator. */
class SchemaTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("rdmasim.checkout"));
    private static final Path FILE = CHECKOUT.resolve("docs/scenario.schema.json");
    private static final String HEAD = "duration: 1s\nfabric: {topology: 'star:3'}\n";

    @Test
    void itTakesEveryShippedScenarioAndRefusesMistakes() throws IOException {
        Schema schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(Files.readString(FILE));

        try (Stream<Path> files = Files.walk(CHECKOUT.resolve("scenarios"))
                .filter(file -> file.toString().endsWith(".yaml"))) {
            assertThat(files)
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(schema.validate(Files.readString(file), InputFormat.YAML))
                            .as("%s", file)
                            .isEmpty());
        }
        assertThat(List.of(
                        "fault: []",
                        "apps: [{app: sever, hosts: h1}]",
                        "apps: [{app: client, hosts: h1}]",
                        "apps: [{app: server, hosts: h1, port: 65536}]",
                        "machines: [{costs: {wakeup: 1us}}]",
                        "faults: [{do: port-up, hosts: h1, for: 1s}]",
                        "sm: [{routing: dor}]",
                        "apps: [{app: server, hosts: h1, fanout: 2}]",
                        "faults: [{do: crash, hosts: h1, at: 5}]"))
                .allSatisfy(mistake -> assertThat(schema.validate(HEAD + mistake, InputFormat.YAML))
                        .isNotEmpty());
    }
}
