package io.rdmasim.local;

import java.util.List;
import java.util.stream.Stream;

/**
 * A mistake in an app or a setting, with the root that it must be given and words that its explanation must have. Its
 * server is h1 and its client h3, which are on different leaves if the fabric has two.
 */
enum Mistake {
    DESTROYED_QP("qp-ended", "the app on h1 had destroyed QP 0x", pair("slip: DESTROYS_QP", "")),
    RESET_QP("qp-ended", "the app on h1 had reset QP 0x", pair("slip: RESETS_QP", "")),
    QP_MOVED_TO_ERR("qp-ended", "to ERR at 1.", pair("slip: MOVES_QP_TO_ERR", "")),
    QP_IN_INIT("qp-not-connected", "of h1 far enough towards RTS", pair("slip: STAYS_IN_INIT", "")),
    DEREGISTERED_KEY(
            "key-deregistered", "the app on h1 had deregistered key 0x", pair("slip: DEREGISTERS", "op: read")),
    WRONG_RKEY("bad-key", "no region on h1 had key 0x", pair("slip: TELLS_WRONG_KEY", "")),
    WRONG_ADDRESS("bad-key", "ends 67584 bytes into the region", pair("slip: TELLS_WRONG_ADDRESS", "")),
    READ_ONLY_REGION(
            "bad-key", "needs REMOTE_WRITE, and the app on h1 had registered", pair("slip: REGISTERS_READ_ONLY", "")),
    READ_ONLY_RECEIVE("bad-key", "needs LOCAL_WRITE, and the app on h1", pair("slip: REGISTERS_READ_ONLY", "op: send")),
    READ_ONLY_SINK("bad-key", "needs LOCAL_WRITE, and the app on h3", pair("", "slip: REGISTERS_READ_ONLY, op: read")),
    OTHER_DOMAIN("bad-key", "belongs to another protection domain", pair("slip: REGISTERS_IN_OTHER_DOMAIN", "")),
    WRONG_LKEY("bad-key", "no region on h3 had key 0x", pair("", "slip: USES_WRONG_LKEY")),
    NO_QP_ACCESS("qp-access", "needs REMOTE_READ, and the access flags", pair("slip: GRANTS_NO_ACCESS", "op: read")),
    NO_RECEIVE("no-receive", "h1 had no receive posted", pair("slip: POSTS_NO_RECEIVE", "op: send")),
    SMALL_RECEIVE("receive-too-small", "of h1 holds 100", pair("slip: POSTS_SMALL_RECEIVES", "op: send")),
    WRONG_QPN("no-such-qp", "h1 had no QP 0x10", pair("slip: TELLS_WRONG_QPN", "")),
    WRONG_QPN_FOR_ANSWERS("no-such-qp", "h3 had no QP 0x10", pair("", "slip: TELLS_WRONG_QPN")),
    WRONG_LID(
            "no-such-address",
            "no port has LID 999",
            pair("slip: TELLS_WRONG_LID", "").on(Fabric.INFINIBAND)),
    WRONG_LID_FOR_ANSWERS(
            "wrong-peer",
            "and the packet came by another",
            pair("", "slip: TELLS_WRONG_LID").on(Fabric.INFINIBAND)),
    WRONG_PSN("wrong-psn", "an rq_psn of 0x1388", pair("rq_psn: 5000", "")),
    LOW_HOP_LIMIT(
            "hop-limit",
            "the app on h3 had given its path a hop limit of 1",
            pair("", "hop_limit: 1").on(Fabric.ROUTED_ROCE)),
    LOW_HOP_LIMIT_FOR_ANSWERS(
            "hop-limit",
            "the app on h1 had given its path a hop limit of 2",
            pair("hop_limit: 2", "").on(Fabric.ROUTED_ROCE)),
    TOO_MANY_READS(
            "read-resources",
            "9 READs or atomics were outstanding, and max_dest_rd_atomic",
            pair("rd_atomic: 8", "op: read, depth: 16, size: 64000").machine("device: hca")),
    MISALIGNED_ATOMIC(
            "invalid-request",
            "is no multiple of 8",
            pair("", "slip: MISALIGNS, op: add").machine("device: hca")),
    UNPOLLED_QUEUE(
            "cq-overrun",
            "has room for 3 completions",
            pair("", "slip: NEVER_POLLS").machine("device: hca")),
    POSTING_IN_ERR(
            "posted-in-error bad-key",
            "h3 kept posting to a queue pair in ERR",
            pair("slip: TELLS_WRONG_KEY", "slip: KEEPS_POSTING")),
    DIFFERENT_MTUS(
            "mtu-mismatch",
            "the path MTU of the QP on h1 is 1024",
            tool("write-bw, connect: manual, iters: 4, qp: {mtu: 2048, server_mtu: 1024}")),
    LINK_LOCAL_GID(
            "unroutable-gid",
            "cannot leave its switch",
            tool("write-bw, connect: manual, iters: 4, qp: {gid_index: 0, retry_cnt: 6}")
                    .on(Fabric.ROUTED_ROCE)),
    MISSING_GID(
            "call-refused",
            "can't read sgid of index 5",
            tool("rc-pingpong, qp: {gid_index: 5}, reconnect: {attempts: 0}").on(Fabric.ROUTED_ROCE)),
    LIMITED_MEMBERS(
            "wrong-pkey",
            "is not one that leaf",
            tool("write-bw, connect: manual, iters: 4, qp: {pkey_index: 0, retry_cnt: 6}")
                    .manager("partitions: [{pkey: 0x7fff, limited: all}, {pkey: 0x10, full: all}]")),
    SEPARATE_PARTITIONS(
            "no-shared-partition",
            "h3 and h1 share no partition",
            echo("", "").manager("partitions: [{pkey: 0x7fff, limited: all}, {pkey: 0x10, full: 'h[0-2]'}]")),
    LIMITED_IPOIB(
            "wrong-pkey",
            "IPoIB runs in the default partition",
            echo("", "")
                    .manager("partitions: [{pkey: 0x7fff, limited: all}, {pkey: 0x10, full: all}]")
                    .machine("ipoib: {}")),
    SERVER_WITHOUT_IPOIB(
            "no-ipoib",
            "h1 has no IPoIB interface",
            echo("", "").machine("hosts: h3, ipoib: {}").on(Fabric.INFINIBAND)),
    WRONG_PORT("no-listener", "nobody listened on port 4420 of h1", echo("port: 4421", "")),
    NO_SERVER(
            "no-listener",
            "nobody listened on TCP port 18515 of h1",
            tool("rc-pingpong, side: client, reconnect: {attempts: 1}")),
    LATE_SERVER("listener-late", "nor until 2.000 s", echo("start: 2s", "")),
    TWO_LISTENERS(
            "port-in-use",
            "EADDRINUSE",
            pair("", "").and("{app: %s, hosts: h1, start: 1ms}".formatted(HandPair.class.getName()))),
    SLOW_ACCEPT(
            "slow-accept",
            "busy accepting others",
            echo(
                    "accept_time: 360ms",
                    "connections: 4, connect_timeout: 500ms, reconnect: {delay: 10ms, attempts: 3}")),
    SHORT_TIMEOUT("timeout-too-short", "its time ran out after", echo("", "connect_timeout: 150us")),
    SMALL_BACKLOG(
            "backlog-full",
            "its backlog was full",
            echo("backlog: 1, accept_time: 2ms", "connections: 6, connect_timeout: 1s")),
    SMALL_SOCKET_BACKLOG(
            "backlog-full",
            "h1 rejected the request",
            echo("transport: sdp, backlog: 1", "transport: sdp, connections: 4")),
    SLOW_ADMINISTRATOR(
            "sa-overloaded",
            "queries waiting",
            echo("", "connections: 12, reconnect: {attempts: 0}").manager("query_time: 400ms")),
    SLOW_QUEUES(
            "keep-alive-expired",
            "no keep-alive from that controller",
            nvme("", "keep_alive_tmo: 1s").machine("hosts: h3, costs: {nvme_io_queue: 12s, jitter: 0}")),
    SHORT_DEADLINE(
            "address-queue slow-set-up",
            "for its turn in the address queue",
            nvme("", "nr_io_queues: 2")
                    .and("{app: nvmeof-host, hosts: h3, to: h1, iodepth: 0, start: 150ms}")
                    .machine(
                            "hosts: h3, quirks: {nvme_connect_deadline: 500ms}, costs: {nvme_io_queue: 400ms, jitter: 0}"));

    /** The fabrics on which a mistake can be made. */
    enum Fabric {
        ANY,
        INFINIBAND,
        ROUTED_ROCE
    }

    /** The parts of a scenario that make a mistake. {@code manager} and {@code machine} are keys, or empty. */
    record Parts(Fabric fabric, List<String> apps, String manager, String machine) {
        Parts on(Fabric needed) {
            return new Parts(needed, apps, manager, machine);
        }

        Parts and(String app) {
            return new Parts(
                    fabric, Stream.concat(apps.stream(), Stream.of(app)).toList(), manager, machine);
        }

        Parts manager(String keys) {
            return new Parts(Fabric.INFINIBAND, apps, keys, machine);
        }

        Parts machine(String keys) {
            return new Parts(fabric, apps, manager, keys);
        }
    }

    private final String roots;
    final String words;

    @SuppressWarnings("ImmutableEnumChecker") // Its list is unmodifiable.
    final Parts parts;

    Mistake(String roots, String words, Parts parts) {
        this.roots = roots;
        this.words = words;
        this.parts = parts;
    }

    List<String> roots() {
        return List.of(roots.split(" ", -1));
    }

    /** Returns the YAML of a scenario that has this mistake and nothing else. */
    String alone() {
        return """
                duration: 16s
                fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=2', link_layer: %s}
                sm: {%s}
                machines: [{%s}]
                apps: [%s]
                """.formatted(
                        parts.fabric == Fabric.ROUTED_ROCE ? "roce" : "infiniband",
                        parts.manager,
                        parts.machine,
                        String.join(", ", parts.apps));
    }

    private static Parts pair(String server, String client) {
        String app = HandPair.class.getName();
        return sides(app, server, app + ", server: h1", client);
    }

    private static Parts echo(String server, String client) {
        return sides("server", server, "client, to: h1", client);
    }

    private static Parts nvme(String target, String host) {
        return sides("nvmeof-target", target, "nvmeof-host, to: h1, iodepth: 0", host);
    }

    private static Parts tool(String keys) {
        return new Parts(
                Fabric.ANY,
                List.of("{app: %s, name: active, hosts: h3, to: h1, start: 100ms}".formatted(keys)),
                "",
                "");
    }

    private static Parts sides(String server, String serverKeys, String client, String clientKeys) {
        return new Parts(
                Fabric.ANY,
                List.of(
                        "{app: %s, name: passive, hosts: h1, %s}".formatted(server, serverKeys),
                        "{app: %s, name: active, hosts: h3, start: 100ms, %s}".formatted(client, clientKeys)),
                "",
                "");
    }
}
