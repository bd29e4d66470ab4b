package io.rdmasim.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.stream.Stream;

/** docker-compose.yml, as Compose itself reads it. No Docker engine is needed. */
final class ComposeFile {
    private ComposeFile() {}

    static JsonNode services() throws IOException, InterruptedException {
        boolean plugin = Product.succeeds("docker", "compose", "version");
        Product.require(plugin || Product.succeeds("docker-compose", "version"), "needs Docker Compose");
        Stream<String> compose = plugin ? Stream.of("docker", "compose") : Stream.of("docker-compose");
        Object[] command = Stream.concat(
                        compose, Stream.of("--profile", "cli", "--profile", "monitoring", "config", "--format", "json"))
                .toArray();
        return new ObjectMapper()
                .readTree(Product.command(command).expect(0).out())
                .required("services");
    }
}
