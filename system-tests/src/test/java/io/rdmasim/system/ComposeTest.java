package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.AppInfoParser;
import org.junit.jupiter.api.Test;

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
        assertThat(services.findValuesAsText("dockerfile"))
                .hasSize(5)
                .allMatch(file -> Files.exists(Product.CHECKOUT.resolve(file)));
    }

    @Test
    void everyMountedFileExists() throws Exception {
        assertThat(ComposeFile.services().findParents("source"))
                .filteredOn(volume -> volume.required("type").asText().equals("bind"))
                .hasSizeGreaterThan(10)
                .allMatch(
                        volume -> Files.exists(Path.of(volume.required("source").asText())));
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
}
