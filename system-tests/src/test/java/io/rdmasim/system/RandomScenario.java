package io.rdmasim.system;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Small scenarios with random fabrics, apps and faults. */
final class RandomScenario {
    private final SplittableRandom random;

    private RandomScenario(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Faults end by 8 s, and nothing limits the retries, so by the end every connection should be back. */
    static ScenarioFile generate(long seed, String... timings) {
        RandomScenario pick = new RandomScenario(seed);
        String layer = pick.oneOf(
                "link_layer: infiniband",
                "link_layer: infiniband, buffer: 8KiB",
                "link_layer: roce, buffer: 16KiB",
                "link_layer: roce, ip: ipv6, flow_control: none, buffer: 64KiB");
        boolean roce = layer.contains("roce");
        String faults = IntStream.range(0, 2 + pick.random.nextInt(6))
                .mapToObj(i -> pick.fault(roce))
                .collect(Collectors.joining(", "));
        String transport = pick.oneOf("rc", "rc", "sdp", "rsocket");
        String routing = pick.oneOf(
                "routing: minhop",
                "routing: ftree, lmc: 1",
                "routing: updn, switches: leaf0, poll_interval: 500ms",
                "sl2vl: [2], partitions: [{pkey: 5, full: all, sl: 3}]");
        String yaml = """
                seed: %s
                duration: 45s
                fabric: {topology: '%s', timing: %s, start: %s, mtu: %s, link_training: 100ms, %s}
                sm: {hosts: 'h%s', %s}
                machines: [{hosts: 'h[0-3]', device: %s}, {hosts: 'h[4-7]', device: %s, path_cache: %s}%s]
                apps:
                  - {app: server, hosts: 'h[0-1]', backlog: %s, accept_time: %s, transport: %s}
                  - {app: client, hosts: 'h[1-7]', to: 'h[0-1]', transport: %s, connections: %s, heartbeat: 6s, echo_timeout: 2s, connect_timeout: %s,
                     qp: {timeout: 14, retry_cnt: %s}, reconnect: {delay: 200ms, backoff: 2, max_delay: 1s, jitter: %s}}
                  - {app: %s, name: bulk, hosts: 'h[4-7]', pattern: permutation, bytes: %s, start: %sms, qp: {timeout: 15}, reconnect: {delay: 500ms}}
                  - {app: %s, name: tool, hosts: 'h[2-3]', to: 'h[6-7]', port: 9000, start: 2s, reconnect: {delay: 500ms}}
                  - {app: nvmeof-target, hosts: 'h[2-3]', port: 4421, srq_depth: %s}
                  - {app: nvmeof-host, hosts: h5, to: 'h[2-3]', port: 4421, paths: 2, reconnect_delay: 1s, rate_iops: 1, qp: {timeout: 14}}
                  - {app: %s, name: stream, hosts: h4, to: h2, start: %sms}
                faults: [%s]
                """.formatted(
                seed,
                pick.oneOf("star:8", "fat-tree:4", "leaf-spine:leaves=4,spines=2,hosts=2"),
                pick.oneOf(timings),
                pick.oneOf("up", "cold"),
                pick.oneOf("1024", "4096"),
                layer,
                pick.random.nextInt(8),
                routing,
                pick.oneOf("hca", "rxe"),
                pick.oneOf("hca", "rxe"),
                pick.oneOf("false", "subscribed"),
                roce || routing.contains("partitions")
                        ? ""
                        : pick.oneOf("", ", {ipoib: {}}", ", {ipoib: {mode: connected}}"),
                pick.oneOf("4", "1024"),
                pick.oneOf("0s", "5ms"),
                transport,
                transport,
                1 + pick.random.nextInt(2),
                pick.oneOf("1s", "5s"),
                pick.random.nextInt(7),
                pick.oneOf("0", "0.3", "full", "decorrelated"),
                pick.oneOf("write-bw", "send-bw", "read-bw"),
                pick.oneOf("100KB", "1MB"),
                pick.random.nextInt(3000),
                pick.oneOf("rping, count: 5", "rc-pingpong, iters: 5", "ud-pingpong, iters: 5"),
                pick.oneOf("0", "8"),
                pick.oneOf(
                        "netpipe, size: 30000, async: true",
                        "rstream, size: 3000, transfers: 50",
                        roce ? "netpipe, max_size: 64" : "netperf, length: 50ms, socket_size: 8KiB, size: 1KiB"),
                pick.random.nextInt(3000),
                faults);
        return ScenarioFile.of(new ScenarioText(yaml, null));
    }

    private String fault(boolean roce) {
        String hosts = "hosts: 'h[0-7]', pick: " + (1 + random.nextInt(3));
        String cables = oneOf(hosts, "switches: all, pick: 1", "links: 'leaf0:[1-4]', pick: 1");
        String what = oneOf(
                "do: port-down, " + cables,
                "do: restart, " + hosts,
                "do: crash, " + hosts,
                "do: latency, add: 3ms, jitter: 2ms, " + cables,
                "do: loss, rate: 0.1, " + cables,
                "do: " + oneOf("corrupt", "duplicate", "reorder, by: 2ms") + ", rate: 0.1, " + cables,
                "do: device-remove, " + hosts,
                "do: pause, hosts: 'h[0-7]', pick: 2",
                "do: switch-down, switches: all, pick: 1",
                "do: split, hosts: 'h[4-7]'",
                "do: loss, rate: 0.5, direction: in, " + cables,
                roce
                        ? "do: port-down, set: {rate: 4xQDR}, " + cables
                        : oneOf("do: sm-restart", "do: crash, hosts: master-sm"),
                "do: drop, count: 5, packets: "
                        + oneOf("cm.req", "cm.rep", "cm.rtu", "cm.dreq", "rc.ack", "sa.path", "arp", "all") + ", "
                        + hosts);
        return "{at: %sms, for: %sms, every: 1500ms, times: %s, %s}"
                .formatted(random.nextInt(4000), random.nextInt(2500), 1 + random.nextInt(2), what);
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
