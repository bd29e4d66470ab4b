package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Whenever processes exit, and whatever was going on, their hosts end up holding nothing. */
class TeardownTest {
    @Property(tries = 100, seed = "1")
    void nothingLeaksWhenProcessesExitAtAnyMoment(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Rig rig = new Rig("""
                seed: %s
                duration: 1h
                fabric: {topology: 'star:3', link_layer: %s}
                machines: [{device: %s}]
                sm: {sweep_interval: 0}
                apps:
                  - {app: server, hosts: h1, backlog: 4, accept_time: 300us}
                  - {app: client, hosts: h2, to: h1, connections: 8, heartbeat: 1ms, connect_timeout: 5ms, reconnect: {delay: 1ms}}
                  - {app: read-bw, hosts: h1, to: h2, bytes: 200KB, connect: manual}
                  - {app: rping, hosts: h2, to: h1, count: 0, verbose: false}
                  - {app: ud-pingpong, hosts: h2, to: h1}
                faults:
                  - {do: loss, hosts: h1, rate: 0.03}
                  - {do: duplicate, hosts: h2, rate: 0.1}
                  - {do: reorder, hosts: h2, rate: 0.05, by: 1ms}
                  - {do: corrupt, hosts: h2, rate: 0.02}
                  - {at: %sus, do: device-remove, hosts: 'h[1-2]', pick: 1, for: 2ms}
                  - {at: %sus, do: restart, hosts: h1}
                  - {at: %sus, do: restart, hosts: h2}
                """.formatted(
                        seed,
                        random.nextBoolean() ? "roce" : "infiniband",
                        random.nextBoolean() ? "rxe" : "hca",
                        random.nextInt(30_000),
                        random.nextInt(20_000),
                        random.nextInt(20_000)));
        rig.run(600 * SECOND);
        assertThat(List.of(rig.resources("h1"), rig.resources("h2"))).allMatch(Map::isEmpty);
        assertThat(rig.isIdle()).isTrue();
    }

    @Test
    void reconnectingLeavesOnlyWhatTheLiveConnectionsNeed() {
        Rig rig = new Rig("""
                duration: 1h
                fabric: {topology: 'star:3'}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, connections: 3, reconnect: {delay: 10ms}}]
                faults: [{at: 1s, do: addr-change, hosts: h2, every: 1s, times: 20}]
                """);
        rig.run(500 * MILLISECOND);
        Map<String, Integer> before = rig.resources("h2");
        assertThat(before).containsEntry("qp", 3).containsEntry("cm_id", 3).containsEntry("mr", 3);
        rig.run(30 * SECOND);
        assertThat(rig.count("connections.lost")).isEqualTo(60);
        assertThat(rig.resources("h2")).isEqualTo(before);
        assertThat(rig.resources("h1")).containsEntry("qp", 3).containsEntry("cm_id", 4);
    }
}
