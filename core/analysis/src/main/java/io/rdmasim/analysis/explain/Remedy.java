package io.rdmasim.analysis.explain;

/** The advice that names a setting of a scenario or of a queue pair. A test applies each, and sees its failure go. */
public enum Remedy {
    OUTLAST_OUTAGE("raise qp.timeout to %s, with qp.retry_cnt at 7, so that the retries outlast the outage"),
    OUTLAST_DELAY("raise qp.timeout, so that the retries outlast the delayed round trip"),
    PKEY_INDEX("use the index of a partition of which one side is a full member"),
    FULL_MEMBER("make one side a full member of the partition that they use"),
    SHARE_PARTITION("put both hosts into one partition of sm.partitions, at least one as a full member"),
    FULL_IPOIB("give sm.partitions the entry {pkey: 0x7fff, full: all}, in place of any other for that P_Key"),
    LOAD_IPOIB("give %s the key ipoib under machines"),
    GID_INDEX("use the GID index of a routable RoCE v2 address"),
    FIND_GID("leave qp.gid_index out, so that the GID is looked up for each connect: its index does not last"),
    MAX_QP("raise max_qp under machines, or keep fewer connections on the adapter"),
    MEMLOCK("raise memlock under machines, as ulimit -l does, or register less memory"),
    PLAIN_RETRANSMISSION(
            "switch adaptive_retransmission off, so that each request on this long path is sent only once"),
    HOP_LIMIT("give the path a hop limit of at least %s"),
    PORT_MTU("set the path MTU to the port's active MTU, or lower"),
    SAME_MTU("give both sides the same MTU"),
    SAME_PSN("set rq_psn to the peer's sq_psn"),
    READ_DEPTH(
            "set the requester's max_rd_atomic to %s or less, or raise the responder's max_dest_rd_atomic to match it"),
    MAD_QUEUE("stagger the connects, or raise mad_recv_queue_size on %s"),
    FLOW_CONTROL("switch on flow control, or send less at once"),
    LOSSLESS_CLASS("set qp.traffic_class, or the type of service, to a value from %s to %s, which is lossless"),
    WATCHDOG("set fabric.pfc_watchdog, so that the switch drops what waits for that port and the other flows go on"),
    LONGER_WATCHDOG("raise fabric.pfc_watchdog above the longest pause that congestion causes"),
    ECN("set fabric.ecn, so that the senders to that port slow down before the pauses spread"),
    SMALLER_MTU("give that link the MTU of the others, or set fabric.mtu to %s"),
    PATH_CACHE("stagger the connects, or set path_cache where a host makes several connections to one peer"),
    BACKLOG("give the listener a larger backlog, or connect again"),
    RETRY_STALE("retry after the reject, which takes the old connection down"),
    MORE_TIME("give connects more time, or stagger them"),
    KEEP_ALIVE(
            "raise keep_alive_tmo, or connect fewer queues at once: a host sends no keep-alive until a controller's I/O queues are up"),
    RNR_TIMER("set a short min_rnr_timer, or post as many receives as can be in flight"),
    SRQ_DEPTH("make the shared queue deeper, or keep less in flight"),
    JOIN_RAILS(
            "join the rails by a spine, or keep each connection on one rail: rings without cross_nic, an all-to-all with pxn"),
    DRAIN("drain a queue pair before destroying it"),
    MATCH_LIBRARY("use a library that matches the kernel");

    private final String format;

    Remedy(String format) {
        this.format = format;
    }

    /** Returns the advice, with a value for each of its blanks. */
    public String text(Object... values) {
        return format.formatted(values);
    }
}
