package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnClusterTest {
    @TempDir
    Path dir;

    @Test
    void aStormOnARealFabricFromColdGivesOneResultBothWays() throws Exception {
        Path scenario =
                Files.writeString(dir.resolve("qdr.yaml"), """
                duration: 20s
                fabric: {topology: '%s', timing: coarse, start: cold}
                groups: {servers: 'index:1-8', clients: 'index:9-143'}
                apps:
                  - {app: server, hosts: servers}
                  - {app: client, hosts: clients, to: servers, connections: 2, heartbeat: 5s, qp: {timeout: 14, retry_cnt: 6},
                     reconnect: {delay: 500ms, backoff: 2, max_delay: 2s, jitter: 0.2}}
                faults:
                  - {at: 3s, do: restart, hosts: servers, for: 1s}
                  - {at: 4s, do: latency, switches: ib8, add: 1ms, for: 2s}
                  - {at: 8s, do: port-down, hosts: 'stage[100-103]', for: 3s}
                  - {at: 9s, do: port-down, links: 'ib5:21', for: 2s}
                expect: {connections.up: 2160, connections.never_lost: 0, wc.RETRY_EXC_ERR: '> 0', sm.subnet_up_s: ['> 0', '< 1']}
                """.formatted(Product.shared("topologies/qdr-144.txt")));
        JsonNode onCluster = Product.run(scenario, dir.resolve("cluster"), "--cluster");
        Product.assertSameResult(Product.run(scenario, dir.resolve("local")), onCluster);
        assertThat(onCluster.at("/execution/shards").findValuesAsText("role"))
                .containsExactly("switch-service", "sm-service", "node-service");
        assertThat(onCluster.findValuesAsText("service"))
                .as("nothing is left running")
                .noneMatch(service -> ProcessHandle.of(Long.parseLong(service.replaceAll(".*/", "")))
                        .isPresent());
    }
}
