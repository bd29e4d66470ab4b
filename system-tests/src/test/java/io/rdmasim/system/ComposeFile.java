package io.rdmasim.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** docker-compose.yml, as Compose itself reads it. No Docker engine is needed. */
final class ComposeFile {
    private static final List<String> ALL_PROFILES = List.of("--profile", "cli", "--profile", "monitoring");

    private ComposeFile() {}

    static JsonNode services() throws IOException, InterruptedException {
        return services(Product.CHECKOUT, Map.of());
    }

    static JsonNode services(Path checkout, Map<String, String> variables) throws IOException, InterruptedException {
        return config(checkout, variables, ALL_PROFILES, List.of());
    }

    /** The services when another compose file is added to docker-compose.yml. */
    static JsonNode servicesWith(String file) throws IOException, InterruptedException {
        return selected(List.of("--file", Product.CHECKOUT.resolve(file).toString(), "--profile", "cli"), List.of());
    }

    /** The services on which a command acts, given Compose's own options and the services that the command names. */
    static JsonNode selected(List<String> options, List<String> names) throws IOException, InterruptedException {
        return config(Product.CHECKOUT, Map.of(), options, names);
    }

    private static JsonNode config(
            Path checkout, Map<String, String> variables, List<String> options, List<String> names)
            throws IOException, InterruptedException {
        boolean plugin = Product.succeeds("docker", "compose", "version");
        Product.require(plugin || Product.succeeds("docker-compose", "version"), "needs Docker Compose");
        // The developer's own variables and .env must not change the result.
        List<Object> command =
                new ArrayList<>(List.of("env", "-i", "PATH=" + System.getenv("PATH"), "HOME=" + System.getenv("HOME")));
        variables.forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(plugin ? List.of("docker", "compose") : List.of("docker-compose"));
        command.addAll(List.of("--env-file", "/dev/null", "--file", checkout.resolve("docker-compose.yml")));
        command.addAll(options);
        command.addAll(List.of("config", "--format", "json"));
        command.addAll(names);
        return new ObjectMapper()
                .readTree(Product.command(command.toArray()).expect(0).out())
                .required("services");
    }
}
