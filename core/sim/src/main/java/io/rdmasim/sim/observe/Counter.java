package io.rdmasim.sim.observe;

/** The plain counters, by their metric names. */
public enum Counter {
    PACKETS_SENT("packets.sent"),
    PACKETS_COPIED("packets.copied"),
    PACKETS_DELIVERED("packets.delivered"),
    BYTES_DELIVERED("bytes.delivered"),
    RC_TIMEOUTS("rc.timeouts"),
    RC_SEQUENCE_NAKS("rc.sequence_naks"),
    RC_RNR_NAKS("rc.rnr_naks"),
    RC_DUPLICATES("rc.duplicates"),
    RC_IMPLIED_NAKS("rc.implied_naks"),
    RC_MIGRATIONS("rc.migrations"),
    VERBS_REFUSED("verbs.refused"),
    CM_REQ("cm.req"),
    CM_MRA("cm.mra"),
    CM_REJ("cm.rej"),
    CM_REP("cm.rep"),
    CM_RTU("cm.rtu"),
    CM_DREQ("cm.dreq"),
    CM_DREP("cm.drep"),
    CM_SIDR_REQ("cm.sidr_req"),
    CM_SIDR_REP("cm.sidr_rep"),
    CM_BACKLOG_DROPS("cm.backlog_drops"),
    CONNECTIONS_WANTED("connections.wanted"),
    CONNECTIONS_ESTABLISHED("connections.established"),
    CONNECTIONS_LOST("connections.lost"),
    CONNECTIONS_FAILED("connections.failed"),
    CONNECTIONS_UNRECOVERED("connections.unrecovered"),
    CONNECTIONS_NEVER_LOST("connections.never_lost"),
    SM_SWEEPS("sm.sweeps"),
    SM_TRAPS("sm.traps"),
    SM_MASTERS("sm.masters"),
    SM_HANDOVERS("sm.handovers"),
    SA_QUERIES("sa.queries"),
    SA_DROPPED("sa.dropped"),
    SA_REPORTS("sa.reports"),
    CREDIT_STALLS("credits.stalls"),
    PFC_PAUSES("pfc.pauses"),
    PFC_WATCHDOG_FIRED("pfc.watchdog_fired"),
    ECN_MARKED("ecn.marked"),
    CNP_SENT("cnp.sent"),
    ROUTING_UPDATES("routing.updates"),
    SDP_COPIED_BYTES("sdp.copied_bytes"),
    SDP_READ_BYTES("sdp.read_bytes"),
    SDP_WRITTEN_BYTES("sdp.written_bytes"),
    SDP_MODE_CHANGES("sdp.mode_changes"),
    IPOIB_CONNECTIONS("ipoib.connections"),
    IPOIB_FAILOVERS("ipoib.failovers"),
    TCP_RETRANSMITS("tcp.retransmits"),
    PROGRAM_CALLS("programs.calls"),
    NVME_IO_ERRORS("nvme.io_errors"),
    NVME_CONTROLLERS_REMOVED("nvme.controllers_removed");

    private final String metric;

    Counter(String metric) {
        this.metric = metric;
    }

    public String metric() {
        return metric;
    }
}
