package io.rdmasim.sim.event;

/** ib_cm's tracepoints, with the names and fields that drivers/infiniband/core/cm_trace.h gives them. */
public sealed interface IcmTracepoint extends Event {
    /** No alternate path is ever loaded through ib_cm. */
    enum LapState {
        LAP_UNINIT
    }

    enum RejReason {
        REJ_TIMEOUT,
        REJ_CONSUMER_DEFINED
    }

    enum MadStatus {
        RESP_TIMEOUT_ERR
    }

    /** What most tracepoints show of an id. */
    record Id(
            @As(Unit.UNSIGNED) int localId,
            @As(Unit.UNSIGNED) int remoteId,
            CmState state,
            LapState lapState) {}

    /** A tracepoint that shows an {@link Id}. */
    sealed interface OfId extends IcmTracepoint {
        Id id();

        @Override
        default int localId() {
            return id().localId();
        }

        @Override
        default int remoteId() {
            return id().remoteId();
        }
    }

    @Kind(name = "icm_send_req", recorded = Recorded.WHEN_TRACED, meaning = "An id sends a REQ.")
    record SendReq(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_send_rep", recorded = Recorded.WHEN_TRACED, meaning = "An id sends a REP.")
    record SendRep(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_send_dup_req", recorded = Recorded.WHEN_TRACED, meaning = "An id answers a repeated REQ.")
    record SendDupReq(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_send_dup_rep", recorded = Recorded.WHEN_TRACED, meaning = "An id answers a repeated REP.")
    record SendDupRep(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_send_rtu", recorded = Recorded.WHEN_TRACED, meaning = "An id sends an RTU.")
    record SendRtu(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_send_dreq", recorded = Recorded.WHEN_TRACED, meaning = "An id sends a DREQ.")
    record SendDreq(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_send_drep", recorded = Recorded.WHEN_TRACED, meaning = "An id sends a DREP.")
    record SendDrep(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_send_sidr_req", recorded = Recorded.WHEN_TRACED, meaning = "An id sends a SIDR_REQ.")
    record SendSidrReq(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_send_sidr_rep", recorded = Recorded.WHEN_TRACED, meaning = "An id sends a SIDR_REP.")
    record SendSidrRep(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_dreq_skipped",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id sends no DREQ, as it is not established.")
    record DreqSkipped(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_send_cm_rtu_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id cannot send an RTU in its state.")
    record SendCmRtuErr(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_establish_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id cannot become established in its state.")
    record EstablishErr(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_no_listener_err", recorded = Recorded.WHEN_TRACED, meaning = "An id finds no listener for a REQ.")
    record NoListenerErr(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_send_drep_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id cannot send a DREP in its state.")
    record SendDrepErr(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_dreq_unknown_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id gets a DREQ in the wrong state.")
    record DreqUnknownErr(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_send_unknown_rej_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id cannot send a REJ in its state.")
    record SendUnknownRejErr(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_rej_unknown_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id gets a REJ in the wrong state.")
    record RejUnknownErr(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_mra_unknown_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id gets an MRA in the wrong state.")
    record MraUnknownErr(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_qp_init_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id has no attributes for INIT in its state.")
    record QpInitErr(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_qp_rtr_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id has no attributes for RTR in its state.")
    record QpRtrErr(long time, int node, Id id) implements OfId {}

    @Kind(
            name = "icm_qp_rts_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id has no attributes for RTS in its state.")
    record QpRtsErr(long time, int node, Id id) implements OfId {}

    @Kind(name = "icm_send_rej", recorded = Recorded.WHEN_TRACED, meaning = "An id sends a REJ.")
    record SendRej(
            long time,
            int node,
            @As(Unit.UNSIGNED) int localId,
            @As(Unit.UNSIGNED) int remoteId,
            CmState state,
            RejReason reason)
            implements IcmTracepoint {}

    @Kind(
            name = "icm_issue_rej",
            recorded = Recorded.WHEN_TRACED,
            meaning = "A message is answered with a REJ that belongs to no id.")
    record IssueRej(
            long time,
            int node,
            @As(Unit.UNSIGNED) int localId,
            @As(Unit.UNSIGNED) int remoteId) implements IcmTracepoint {}

    @Kind(name = "icm_issue_drep", recorded = Recorded.WHEN_TRACED, meaning = "A DREQ for an unknown id is answered.")
    record IssueDrep(
            long time,
            int node,
            @As(Unit.UNSIGNED) int localId,
            @As(Unit.UNSIGNED) int remoteId) implements IcmTracepoint {}

    @Kind(
            name = "icm_staleconn_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "A REP names the queue pair of an older connection.")
    record StaleconnErr(
            long time,
            int node,
            @As(Unit.UNSIGNED) int localId,
            @As(Unit.UNSIGNED) int remoteId) implements IcmTracepoint {}

    @Kind(name = "icm_no_priv_err", recorded = Recorded.WHEN_TRACED, meaning = "A DREQ is for an unknown id.")
    record NoPrivErr(
            long time,
            int node,
            @As(Unit.UNSIGNED) int localId,
            @As(Unit.UNSIGNED) int remoteId) implements IcmTracepoint {}

    @Kind(name = "icm_remote_no_priv_err", recorded = Recorded.WHEN_TRACED, meaning = "A REP is for an unknown id.")
    record RemoteNoPrivErr(
            long time, int node, @As(Unit.UNSIGNED) int remoteId) implements IcmTracepoint {}

    @Kind(
            name = "icm_insert_failed_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "A REP names a remote id that is in use.")
    record InsertFailedErr(
            long time, int node, @As(Unit.UNSIGNED) int remoteId) implements IcmTracepoint {}

    @Kind(name = "icm_send_rep_err", recorded = Recorded.WHEN_TRACED, meaning = "An id cannot send a REP in its state.")
    record SendRepErr(
            long time, int node, @As(Unit.UNSIGNED) int localId, CmState state) implements IcmTracepoint {}

    @Kind(
            name = "icm_rep_unknown_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An id gets a REP in the wrong state.")
    record RepUnknownErr(
            long time,
            int node,
            @As(Unit.UNSIGNED) int localId,
            @As(Unit.UNSIGNED) int remoteId,
            CmState state) implements IcmTracepoint {}

    @Kind(
            name = "icm_mad_send_err",
            recorded = Recorded.WHEN_TRACED,
            meaning = "A message has gone unanswered through all its retries.")
    record MadSendErr(
            long time,
            int node,
            CmState state,
            @Named("completion status") MadStatus status) implements IcmTracepoint {}
}
