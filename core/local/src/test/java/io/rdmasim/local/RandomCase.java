package io.rdmasim.local;

import io.rdmasim.analysis.explain.Root;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A small scenario of healthy apps, to which a seed may add one {@link Mistake} and some faults. What was added is all
 * that an explanation may blame. Most cases also have a decoy: a fault on a host that nothing uses.
 */
final class RandomCase {
    private static final String BYSTANDER = "h5";

    /** Null if the case has none. */
    final Mistake mistake;

    /** How many faults there are before the decoy. */
    final int faults;

    final String yaml;

    private final SplittableRandom random;
    private final boolean roce;
    private final boolean routed;
    private final boolean ipoib;

    /** Whether the subnet starts cold, so that an app which starts early may find it not up yet. */
    private final boolean cold;

    private final List<String> apps = new ArrayList<>();

    RandomCase(long seed) {
        random = new SplittableRandom(seed);
        mistake = random.nextInt(5) < 2 ? oneOf(Mistake.values()) : null;
        faults = mistake == null ? oneOf(0, 1, 1, 1, 2, 3) : oneOf(0, 0, 1);
        Mistake.Parts parts =
                mistake == null ? new Mistake.Parts(Mistake.Fabric.ANY, List.of(), "", "") : mistake.parts;
        roce = parts.fabric() == Mistake.Fabric.ROUTED_ROCE
                || (parts.fabric() == Mistake.Fabric.ANY && random.nextBoolean());
        routed = parts.fabric() == Mistake.Fabric.ROUTED_ROCE || random.nextBoolean();
        // A mistake in the settings of a manager or a machine would break other apps too, in ways of their own.
        boolean shared = parts.manager().isEmpty()
                && !parts.machine().contains("hosts")
                && !parts.machine().contains("ipoib");
        ipoib = shared && !roce && random.nextInt(3) == 0;
        cold = !roce && random.nextInt(4) == 0;
        apps.addAll(parts.apps());
        for (int count = shared ? random.nextInt(mistake == null ? 1 : 0, 3) : 0; count > 0; count--) {
            addApp(5000 + 10 * count);
        }
        Stream<String> decoy = random.nextInt(4) == 0 ? Stream.empty() : Stream.of(timed(hostFault(BYSTANDER)));
        yaml = """
                seed: %s
                duration: 20s
                fabric: {topology: '%s', link_layer: %s, timing: %s, link_training: %s, start: %s}
                sm: {%s}
                machines: [{device: %s, path_cache: %s%s}, {%s}]
                apps:
                  - %s
                faults: [%s]
                """.formatted(
                        seed,
                        routed ? "leaf-spine:leaves=2,spines=%s,hosts=3".formatted(oneOf(1, 2)) : "star:6",
                        roce ? "roce" : "infiniband",
                        mistake == null ? oneOf("wire", "wire", "coarse") : "wire",
                        oneOf("10ms", "1s"),
                        cold ? "cold" : "up",
                        parts.manager().isEmpty() && !roce
                                ? oneOf("", "", "hosts: 'h0,h4', poll_interval: 1s")
                                : parts.manager(),
                        oneOf("hca", "hca", "rxe"),
                        shared && random.nextInt(4) == 0,
                        ipoib ? ", ipoib: {mode: %s}".formatted(oneOf("datagram", "connected")) : "",
                        parts.machine(),
                        String.join("\n  - ", apps),
                        Stream.concat(Stream.generate(() -> timed(fault())).limit(faults), decoy)
                                .collect(Collectors.joining(",\n  ")));
    }

    boolean isHealthy() {
        return mistake == null && faults == 0 && !cold;
    }

    boolean mayBlame(Root root) {
        return root.fault() >= 0
                ? root.fault() < faults
                : isMistake(root) || (cold && root.kind().equals("subnet-not-up"));
    }

    boolean isMistake(Root root) {
        return mistake != null && mistake.roots().contains(root.kind());
    }

    private void addApp(int port) {
        int client = random.nextInt(1, 5);
        int server = (client + random.nextInt(3)) % 4 + 1;
        String passive = "name: p%s, port: %s, hosts: h%s".formatted(port, port, server);
        String active = "name: a%s, port: %s, hosts: h%s, to: h%s, start: %s"
                .formatted(port, port, client, server, oneOf("100ms", "1s", "2s"));
        String qp = oneOf("", ", qp: {timeout: 14}");
        switch (random.nextInt(5)) {
            case 0, 1 -> {
                String transport = oneOf("rc", "rc", "sdp", "rsocket");
                apps.add("{app: server, %s, transport: %s}".formatted(passive, transport));
                apps.add(
                        "{app: client, %s, transport: %s, connections: %s, heartbeat: %s, echo_timeout: %s, connect_timeout: %s%s}"
                                .formatted(
                                        active,
                                        transport,
                                        oneOf(1, 2),
                                        oneOf("0s", "500ms"),
                                        oneOf("1s", "20s"),
                                        oneOf("0s", "500ms"),
                                        qp));
            }
            case 2 -> {
                apps.add("{app: nvmeof-target, %s, srq_depth: %s}".formatted(passive, oneOf(0, 64)));
                apps.add("{app: nvmeof-host, %s, rate_iops: 2, reconnect_delay: 1s, %s%s}"
                        .formatted(
                                active,
                                oneOf(
                                        "keep_alive_tmo: 5s",
                                        "keep_alive_tmo: off",
                                        "ctrl_loss_tmo: 3s",
                                        "fast_io_fail_tmo: 1s"),
                                qp));
            }
            default -> apps.add("{app: %s, %s}".formatted(tool(qp), active));
        }
    }

    private String tool(String qp) {
        String retries = ", reconnect: {delay: 1s, attempts: %s}".formatted(oneOf(0, 3));
        return oneOf(
                "%s, size: 9000, iters: 20, connect: %s"
                                .formatted(oneOf("write-bw", "send-bw", "read-bw"), oneOf("cm", "manual"))
                        + qp
                        + retries,
                oneOf("rc-pingpong", "ud-pingpong") + ", iters: 20, rx_depth: 8" + retries,
                "rping, count: 10" + qp + retries,
                "netpipe, size: 30000, iters: 2, async: " + random.nextBoolean() + qp + retries,
                "rstream, size: 3000, transfers: 10, buffer: 16KiB" + qp + retries,
                ipoib ? "netperf, length: 1ms, socket_size: 8KiB, size: 1KiB" : "rping, count: 2");
    }

    /** Most faults begin at about the time when an app starts, since the tools are soon done. */
    private String timed(String fault) {
        long at = oneOf(100_000L, 1_000_000L, 2_000_000L)
                + oneOf(-100_000L, -1000L, 0L, 0L)
                + random.nextLong(oneOf(1000L, 5000L, 2_000_000L));
        boolean instant = fault.contains("addr-change") || fault.contains("port-up");
        return "{at: %sus, %s%s}"
                .formatted(
                        at,
                        instant
                                ? ""
                                : oneOf(
                                        "for: 5ms, ",
                                        "for: 1s, ",
                                        "for: 3s, ",
                                        "for: 8s, ",
                                        "for: 1s, every: 4s, times: 2, ",
                                        ""),
                        fault);
    }

    private String fault() {
        String host = "h" + random.nextInt(5);
        String leaf = routed ? oneOf("leaf0", "leaf1", "spine0") : "leaf0";
        return switch (random.nextInt(10)) {
            case 0 -> "do: switch-down, switches: " + leaf;
            case 1 -> roce ? "do: port-up, hosts: " + host : oneOf("do: sm-restart", "do: port-down, hosts: master-sm");
            case 2 -> routed ? "do: split, switches: leaf1" : "do: restart, hosts: 'h[1-4]', rolling: {gap: 1s}";
            case 3 ->
                "do: drop, hosts: %s, packets: '%s'"
                        .formatted(
                                host,
                                oneOf(
                                        "cm.req", "cm.rep", "cm.rtu", "cm.dreq", "cm.*", "rc.ack", "rc.send", "ud.send",
                                        "sa.*", "arp", "smp", "all"));
            default -> hostFault(host);
        };
    }

    private String hostFault(String host) {
        return "hosts: %s, do: %s"
                .formatted(
                        host,
                        oneOf(
                                "crash",
                                "restart",
                                "pause",
                                "device-remove",
                                "port-down",
                                "addr-change",
                                oneOf("loss", "corrupt") + ", rate: " + oneOf(0.3, 1.0),
                                oneOf("duplicate, rate: 0.3", "reorder, rate: 0.3, by: 2ms", "latency, add: 300ms")));
    }

    @SafeVarargs
    private <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
