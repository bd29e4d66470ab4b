package io.rdmasim.sim.scenario.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class ServerChoiceTest {
    private static final List<NodeSpec> HOSTS = Generators.star(7, 1).hosts();

    /** Every run of hosts as the clients, against every leading run as the servers. */
    @Test
    void aClientTakesItselfOnlyIfItTakesEveryServer() {
        for (int first = 0; first < HOSTS.size(); first++) {
            for (int end = first + 1; end <= HOSTS.size(); end++) {
                for (int servers = 1; servers <= HOSTS.size(); servers++) {
                    for (int fanout = 1; fanout <= servers; fanout++) {
                        check(HOSTS.subList(first, end), HOSTS.subList(0, servers), fanout);
                    }
                }
            }
        }
    }

    @Test
    void clientsThatAreNoServersTakeThemInTurn() {
        ServerChoice choice = new ServerChoice(HOSTS.subList(3, 5), HOSTS.subList(0, 3), 2);

        assertThat(List.of(choice.of(0), choice.of(1))).containsExactly(List.of("h0", "h1"), List.of("h2", "h0"));
    }

    private static void check(List<NodeSpec> clients, List<NodeSpec> servers, int fanout) {
        ServerChoice choice = new ServerChoice(clients, servers, fanout);
        Map<String, Integer> load = new TreeMap<>();
        servers.forEach(server -> load.put(server.name(), 0));
        for (int client = 0; client < clients.size(); client++) {
            List<String> taken = choice.of(client);
            assertThat(taken).hasSize(fanout).doesNotHaveDuplicates();
            assertThat(taken.contains(clients.get(client).name()))
                    .isEqualTo(fanout == servers.size() && servers.contains(clients.get(client)));
            taken.forEach(server -> load.merge(server, 1, Integer::sum));
        }
        assertThat(Collections.max(load.values()) - Collections.min(load.values()))
                .as(
                        "%d clients from %s, fanout %d: %s",
                        clients.size(), clients.get(0).name(), fanout, load)
                .isLessThanOrEqualTo(1);
    }
}
