package io.rdmasim.local;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Small scenarios with any of the built-in apps and any faults. Races live in the moments when connections are being made,
 * so most faults begin just after an app starts, a host reconnects or another fault ends. Times are in microseconds.
 */
final class RandomApps {
    private static final int HOSTS = 4;
    private static final long SECOND = 1_000_000;
    private static final long LINK_TRAINING = 10_000;

    private final SplittableRandom random;

    /** Draws what concerns flow control and MTUs, in a stream of its own. */
    private final SplittableRandom links;

    private final boolean roce;
    private final List<String> apps = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();
    private final List<Long> busyMoments = new ArrayList<>();
    private long lastFault;

    private RandomApps(long seed) {
        random = new SplittableRandom(seed);
        roce = random.nextInt(3) == 0;
        links = new SplittableRandom(~seed);
    }

    /** The YAML of a scenario. */
    static String scenario(long seed) {
        return new RandomApps(seed).write(seed);
    }

    private String write(long seed) {
        for (int count = random.nextInt(1, 5); count > 0; count--) {
            addApp(5000 + 10 * count);
        }
        if (seed % 4 == 0) {
            apps.add(
                    "{app: collective, hosts: 'index:0-3', size: 20000, steps: 6, compute: 500ms, op: %s, on_error: %s}"
                            .formatted(
                                    seed % 3 == 0 ? "all-to-all" : "all-reduce",
                                    seed % 8 == 0 ? "abort" : "reconnect"));
        }
        for (int count = random.nextInt(1, 7); count > 0; count--) {
            addFault();
        }
        addLinkFault();
        return """
                seed: %s
                duration: %sus
                fabric: {topology: '%s', link_layer: %s, timing: %s, link_training: %sus%s}
                machines:
                  - {hosts: 'index:0-1', %s}
                  - {hosts: 'index:2-3', %s}%s
                apps:
                  - %s
                faults:
                  - %s
                """.formatted(
                        seed,
                        lastFault + oneOf(12L, 25L, 50L, 130L) * SECOND,
                        oneOf("star:4", "star:4,ports=2", "leaf-spine:leaves=2,spines=2,hosts=2"),
                        roce ? "roce" : "infiniband",
                        oneOf("wire", "wire", "coarse"),
                        LINK_TRAINING,
                        roce
                                ? List.of(
                                                "",
                                                ", ecn: {min: 0, max: 8KB}",
                                                ", pfc_watchdog: 2ms",
                                                ", lossless_priorities: 3, buffer: 16KiB")
                                        .get(links.nextInt(4))
                                : "",
                        machine(),
                        machine(),
                        roce ? "" : oneOf("", "", "\n  - {ipoib: {}}", "\n  - {ipoib: {mode: connected}}"),
                        String.join("\n  - ", apps),
                        String.join("\n  - ", faults));
    }

    private String machine() {
        return "device: %s, cm_workers: %s, costs: {%s}%s"
                .formatted(
                        oneOf("hca", "hca", "rxe"),
                        oneOf(1, 1, 4),
                        oneOf("", "", "release_id: 20ms", "create_qp: 3ms, destroy_qp: 3ms", "nvme_io_queue: 200ms"),
                        oneOf(
                                "",
                                "",
                                "",
                                "",
                                "",
                                ", max_qp: 3",
                                ", memlock: 64KiB",
                                ", quirks: {min_ack_timeout: 16, adaptive_retransmission: " + roce + "}"));
    }

    private void addApp(int port) {
        int client = random.nextInt(HOSTS);
        int server = (client + random.nextInt(1, HOSTS)) % HOSTS;
        long start = oneOf(0L, SECOND / 10, SECOND);
        busyMoments.add(start);
        String active = "name: a%s, port: %s, hosts: 'index:%s', start: %sus".formatted(port, port, client, start);
        String passive = "name: p%s, port: %s".formatted(port, port);
        String qp = oneOf("", ", qp: {timeout: 14}");
        switch (random.nextInt(4)) {
            case 0 -> {
                String transport = oneOf("rc", "sdp", "rsocket");
                apps.add("{app: server, %s, hosts: 'index:%s', transport: %s, backlog: %s, accept_time: %s}"
                        .formatted(passive, server, transport, oneOf(1, 1024), oneOf("0s", "5ms")));
                apps.add(
                        "{app: client, %s, to: 'index:%s', transport: %s, connections: %s, heartbeat: %s, connect_timeout: %s%s}"
                                .formatted(
                                        active,
                                        server,
                                        transport,
                                        oneOf(1, 3),
                                        oneOf("0s", "1s"),
                                        oneOf("0s", "5ms", "2s"),
                                        qp));
            }
            case 1 -> {
                int paths = oneOf(1, 2);
                String targets = paths == 1 ? "'index:" + server + "'" : server < 2 ? "'index:0-1'" : "'index:2-3'";
                apps.add("{app: nvmeof-target, %s, hosts: %s, subsystems: 2, srq_depth: %s, io_time: %s}"
                        .formatted(passive, targets, oneOf(0, 4, 256), oneOf("100us", "300ms")));
                apps.add(
                        "{app: nvmeof-host, %s, to: %s, paths: %s, nr_io_queues: %s, iodepth: %s, rate_iops: 2, reconnect_delay: 1s, %s%s}"
                                .formatted(
                                        active,
                                        targets,
                                        paths,
                                        oneOf(1, 3),
                                        oneOf(0, 1, 4),
                                        oneOf(
                                                "keep_alive_tmo: 15s",
                                                "keep_alive_tmo: off",
                                                "ctrl_loss_tmo: 3s",
                                                "fast_io_fail_tmo: 1s"),
                                        qp));
            }
            default -> apps.add("{app: %s, %s, to: 'index:%s'}".formatted(tool(qp), active, server));
        }
    }

    private String tool(String qp) {
        String retries = ", reconnect: {delay: 1s}";
        return oneOf(
                "%s, size: 20000, iters: 40, tx_depth: %s, connect: %s"
                                .formatted(oneOf("write-bw", "send-bw", "read-bw"), oneOf(1, 16), oneOf("cm", "manual"))
                        + qp
                        + retries,
                "striped-write, size: 5000, interval: 1s, batch_timeout: 3s" + qp,
                oneOf("rc-pingpong", "ud-pingpong") + ", iters: 50, rx_depth: 8" + retries,
                "rping, count: 20" + qp + retries,
                "netpipe, size: 300000, iters: 3, async: " + random.nextBoolean() + qp + retries,
                "rstream, size: 30000, transfers: 20, iters: 2" + qp + retries,
                roce ? "netpipe, max_size: 64" + qp : "netperf, length: 2ms, socket_size: 8KiB, size: 1KiB");
    }

    private void addFault() {
        long at = busyMoments.get(random.nextInt(busyMoments.size()))
                + random.nextLong(oneOf(1000L, 5000L, 30_000L, 2 * SECOND));
        long length = oneOf(0L, 200L, 5000L, SECOND, 5 * SECOND, 20 * SECOND, 100 * SECOND);
        String hosts = "hosts: 'index:" + random.nextInt(HOSTS) + "'";
        String what = oneOf(
                "do: crash, " + hosts,
                "do: restart, " + hosts,
                "do: pause, " + hosts,
                "do: device-remove, " + hosts,
                "do: port-down, " + oneOf("", "every: %sus, times: 3, ".formatted(length + SECOND)) + hosts,
                oneOf(
                        (roce && random.nextBoolean() ? "do: gid-change, " : "do: addr-change, ") + hosts,
                        "do: switch-down, switches: all, pick: 1",
                        roce ? "do: crash, hosts: all" : "do: sm-restart"),
                "do: %s, rate: 0.3, %s".formatted(oneOf("loss", "corrupt", "duplicate", "reorder, by: 2ms"), hosts),
                "do: drop, packets: %s, %s"
                        .formatted(oneOf("cm.rep", "cm.rtu", "cm.rej", "cm.dreq", "cm.drep", "rc.ack"), hosts));
        faults.add(
                "{at: %sus, %s%s}".formatted(at, what.contains("addr-change") ? "" : "for: " + length + "us, ", what));
        // The apps retry after a second.
        busyMoments.addAll(List.of(at, at + SECOND, at + length, at + length + LINK_TRAINING));
        lastFault = Math.max(lastFault, at);
    }

    private void addLinkFault() {
        if (links.nextInt(3) == 0) {
            long at = busyMoments.get(links.nextInt(busyMoments.size())) + links.nextLong(2000);
            String what = roce && links.nextBoolean() ? "pause-storm" : "mtu, size: 1500";
            faults.add("{at: %sus, for: %sus, do: %s, hosts: 'index:%s'}"
                    .formatted(at, links.nextLong(SECOND), what, links.nextInt(HOSTS)));
            lastFault = Math.max(lastFault, at);
        }
    }

    @SafeVarargs
    private <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
