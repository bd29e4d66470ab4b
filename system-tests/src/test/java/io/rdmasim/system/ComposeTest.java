package io.rdmasim.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.utils.AppInfoParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComposeTest {
    @Test
    void everyServiceIsCheckedAndPublishedOnLoopbackOnly() throws Exception {
        JsonNode services = ComposeFile.services();
        assertThat(services.fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder(
                        "kafka",
                        "node-service",
                        "switch-service",
                        "sm-service",
                        "scenario-runner",
                        "cli",
                        "prometheus",
                        "grafana");
        assertThat(services.findValuesAsText("host_ip"))
                .hasSameSizeAs(services.findValues("ports"))
                .containsOnly("127.0.0.1");
        assertThat(services.findValues("healthcheck")).hasSize(5);
        assertThat(services.findValues("build"))
                .hasSize(7)
                .allMatch(build -> Files.exists(Path.of(
                        build.required("context").asText(),
                        build.required("dockerfile").asText())));
    }

    @Test
    void everyMountedFolderExistsAndIsLabelledForSelinux() throws Exception {
        assertThat(ComposeFile.services().findParents("source"))
                .filteredOn(volume -> volume.required("type").asText().equals("bind"))
                .hasSizeGreaterThan(10)
                .allMatch(
                        volume -> Files.exists(Path.of(volume.required("source").asText())))
                .allMatch(volume -> volume.at("/bind/selinux").asText().equals("z"));
    }

    @Test
    void everyVariableThatTheManualNamesIsPassedOn() throws Exception {
        Map<String, String> variables = new TreeMap<>();
        Pattern.compile("\\b(RDMASIM|JAVA|QUARKUS)_[A-Z_]+")
                .matcher(manual())
                .results()
                .forEach(name -> variables.putIfAbsent(name.group(), String.valueOf(2000 + variables.size())));
        Map<String, String> passed = new TreeMap<>(variables);
        JsonNode services = ComposeFile.services(Product.CHECKOUT, variables);

        assertThat(services.toString())
                .doesNotContain('"' + passed.remove("JAVA_HOME") + '"', '"' + passed.remove("QUARKUS_HTTP_HOST") + '"');
        assertThat(services.at("/node-service/deploy/replicas").asText())
                .isEqualTo(passed.remove("RDMASIM_NODE_SERVICES"));
        assertThat(services.at("/scenario-runner/ports/0/published").asText())
                .isEqualTo(passed.remove("QUARKUS_HTTP_PORT"));
        assertThat(services.findValuesAsText("user")).hasSize(5).containsOnly(passed.remove("RDMASIM_USER"));
        for (String service : List.of("node-service", "switch-service", "sm-service", "scenario-runner")) {
            assertThat(environment(services, service)).containsAllEntriesOf(passed);
        }
        assertThat(environment(services, "prometheus")).containsEntry("RDMASIM_TOKEN", passed.get("RDMASIM_TOKEN"));
        passed.keySet().retainAll(List.of("JAVA_OPTS", "RDMASIM_CLASSPATH", "RDMASIM_KAFKA_CONFIG"));
        assertThat(passed).hasSize(3);
        assertThat(environment(services, "cli")).containsAllEntriesOf(passed);
    }

    @Test
    void theManualsMonitoringCommandLeavesTheServicesAloneAndItsDownStopsEverything() throws Exception {
        List<Set<String>> started = selectedByTheManuals("up");
        assertThat(started)
                .filteredOn(services -> services.contains("prometheus"))
                .containsExactly(Set.of("prometheus", "grafana"));
        assertThat(selectedByTheManuals("down"))
                .isNotEmpty()
                .allMatch(stopped -> started.stream().allMatch(stopped::containsAll));
    }

    @Test
    void theBaseImagesNameOneDistribution() throws Exception {
        assertThat(ComposeProject.baseImages(Product.CHECKOUT.resolve("deploy/Dockerfile")))
                .hasSize(2)
                .allMatch(image -> image.endsWith("-noble"));
    }

    @Test
    void gitForWindowsChecksOutTheScriptsAndRecordingsUnchanged(@TempDir Path copy) throws Exception {
        List<String> files = List.of(
                "rdmasim",
                "dist/src/bin/java.sh",
                "system-tests/src/test/resources/release-0.1.0/infiniband/topology.txt");
        for (String file : files) {
            Product.command("git", "-c", "core.autocrlf=true", "checkout-index", "--prefix=" + copy + "/", file)
                    .expect(0);
            assertThat(copy.resolve(file)).content(UTF_8).contains("\n").doesNotContain("\r");
        }
    }

    @Test
    void onlyTheSecondFileAllowsRealProgramsAndOnlyWhereHostsRun() throws Exception {
        assertThat(ComposeFile.services().findValuesAsText("RDMASIM_PROGRAM_DIRS"))
                .containsOnly("");
        JsonNode services = ComposeFile.servicesWith("docker-compose.programs.yml");
        assertThat(services.findValues("security_opt")).hasSize(3);
        for (String name : List.of("cli", "node-service", "sm-service")) {
            JsonNode service = services.required(name);
            assertThat(Product.CHECKOUT.resolve(
                            service.at("/security_opt/0").asText().replace("seccomp=", "")))
                    .isRegularFile();
            assertThat(service.at("/build/args/PACKAGES").asText()).contains("rdmacm-utils");
            assertThat(service.at("/build/dockerfile").asText()).isEqualTo("deploy/Dockerfile");
        }
        assertThat(environment(services, "node-service").get("RDMASIM_PROGRAM_DIRS"))
                .contains("/usr/bin");
        assertThat(environment(services, "scenario-runner")).containsEntry("RDMASIM_PROGRAM_DIRS", "");
    }

    @Test
    void nodeServiceCanBeScaled() throws Exception {
        JsonNode service = ComposeFile.services().required("node-service");
        assertThat(service.has("container_name")).isFalse();
        assertThat(service.findValues("published")).isEmpty();
    }

    @Test
    void theBrokerIsTheTestedVersionKeepsItsLogAndCanBeReachedFromBothSides() throws Exception {
        JsonNode services = ComposeFile.services();
        JsonNode kafka = services.required("kafka");
        assertThat(kafka.required("image").asText()).isEqualTo("apache/kafka:" + AppInfoParser.getVersion());
        assertThat(kafka.at("/volumes/0/target")).isEqualTo(kafka.at("/environment/KAFKA_LOG_DIRS"));
        assertThat(kafka.at("/environment/KAFKA_ADVERTISED_LISTENERS").asText())
                .contains(
                        "://127.0.0.1:" + kafka.at("/ports/0/published").asText(),
                        "://"
                                + services.at("/node-service/environment/RDMASIM_KAFKA")
                                        .asText());
    }

    /** For each such command in the manual, the services on which it acts. */
    private static List<Set<String>> selectedByTheManuals(String command) throws Exception {
        Pattern line = Pattern.compile("docker compose ((?:--profile \\S+ )*)" + command
                + "\\b(?: --scale [a-z=0-9-]+| --[a-z-]+)*((?: [a-z-]+)*)");
        List<Set<String>> selections = new ArrayList<>();
        for (MatchResult found : line.matcher(manual()).results().toList()) {
            selections.add(ComposeFile.selected(words(found.group(1)), words(found.group(2)))
                    .propertyStream()
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet()));
        }
        return selections;
    }

    private static List<String> words(String text) {
        return text.isBlank() ? List.of() : List.of(text.strip().split(" ", -1));
    }

    private static Map<String, String> environment(JsonNode services, String service) {
        return services.required(service)
                .required("environment")
                .propertyStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().asText()));
    }

    private static String manual() throws IOException {
        StringBuilder text = new StringBuilder();
        for (Path page : ManualTest.pages()) {
            text.append(Files.readString(page));
        }
        return text.toString();
    }
}
