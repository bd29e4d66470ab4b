package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.IcmTracepoint;
import io.rdmasim.sim.observe.Recorder;

/** The places where ib_cm fires a tracepoint. A message that is resent on a timer fires none. */
enum IcmTrace {
    SEND_REQ(ofId(IcmTracepoint.SendReq::new)),
    SEND_REP(ofId(IcmTracepoint.SendRep::new)),
    SEND_DUP_REQ(ofId(IcmTracepoint.SendDupReq::new)),
    SEND_DUP_REP(ofId(IcmTracepoint.SendDupRep::new)),
    SEND_RTU(ofId(IcmTracepoint.SendRtu::new)),
    SEND_DREQ(ofId(IcmTracepoint.SendDreq::new)),
    SEND_DREP(ofId(IcmTracepoint.SendDrep::new)),
    SEND_SIDR_REQ(ofId(IcmTracepoint.SendSidrReq::new)),
    SEND_SIDR_REP(ofId(IcmTracepoint.SendSidrRep::new)),
    DREQ_SKIPPED(ofId(IcmTracepoint.DreqSkipped::new)),
    SEND_CM_RTU_ERR(ofId(IcmTracepoint.SendCmRtuErr::new)),
    ESTABLISH_ERR(ofId(IcmTracepoint.EstablishErr::new)),
    NO_LISTENER_ERR(ofId(IcmTracepoint.NoListenerErr::new)),
    SEND_DREP_ERR(ofId(IcmTracepoint.SendDrepErr::new)),
    DREQ_UNKNOWN_ERR(ofId(IcmTracepoint.DreqUnknownErr::new)),
    SEND_UNKNOWN_REJ_ERR(ofId(IcmTracepoint.SendUnknownRejErr::new)),
    REJ_UNKNOWN_ERR(ofId(IcmTracepoint.RejUnknownErr::new)),
    MRA_UNKNOWN_ERR(ofId(IcmTracepoint.MraUnknownErr::new)),
    QP_INIT_ERR(ofId(IcmTracepoint.QpInitErr::new)),
    QP_RTR_ERR(ofId(IcmTracepoint.QpRtrErr::new)),
    QP_RTS_ERR(ofId(IcmTracepoint.QpRtsErr::new)),
    SEND_REJ_TIMEOUT(ofRej(IcmTracepoint.RejReason.REJ_TIMEOUT)),
    SEND_REJ_CONSUMER(ofRej(IcmTracepoint.RejReason.REJ_CONSUMER_DEFINED)),
    REP_UNKNOWN_ERR(IcmTracepoint.RepUnknownErr::new),
    ISSUE_REJ((time, node, localId, remoteId, state) -> new IcmTracepoint.IssueRej(time, node, localId, remoteId)),
    ISSUE_DREP((time, node, localId, remoteId, state) -> new IcmTracepoint.IssueDrep(time, node, localId, remoteId)),
    STALECONN_ERR(
            (time, node, localId, remoteId, state) -> new IcmTracepoint.StaleconnErr(time, node, localId, remoteId)),
    NO_PRIV_ERR((time, node, localId, remoteId, state) -> new IcmTracepoint.NoPrivErr(time, node, localId, remoteId)),
    REMOTE_NO_PRIV_ERR(
            (time, node, localId, remoteId, state) -> new IcmTracepoint.RemoteNoPrivErr(time, node, remoteId)),
    INSERT_FAILED_ERR(
            (time, node, localId, remoteId, state) -> new IcmTracepoint.InsertFailedErr(time, node, remoteId)),
    SEND_REP_ERR((time, node, localId, remoteId, state) -> new IcmTracepoint.SendRepErr(time, node, localId, state)),
    MAD_SEND_ERR((time, node, localId, remoteId, state) ->
            new IcmTracepoint.MadSendErr(time, node, state, IcmTracepoint.MadStatus.RESP_TIMEOUT_ERR));

    /** Creates a tracepoint's event, ignoring the arguments that the event has no field for. */
    private interface Factory {
        IcmTracepoint create(long time, int node, int localId, int remoteId, CmState state);
    }

    private interface IdFactory {
        IcmTracepoint create(long time, int node, IcmTracepoint.Id id);
    }

    @SuppressWarnings("ImmutableEnumChecker") // A factory has no state.
    private final Factory factory;

    IcmTrace(Factory factory) {
        this.factory = factory;
    }

    void emit(Recorder recorder, int localId, int remoteId, CmState state) {
        if (recorder.isTracing()) {
            recorder.emit(factory.create(recorder.now(), recorder.node(), localId, remoteId, state));
        }
    }

    private static Factory ofId(IdFactory factory) {
        return (time, node, localId, remoteId, state) -> factory.create(
                time, node, new IcmTracepoint.Id(localId, remoteId, state, IcmTracepoint.LapState.LAP_UNINIT));
    }

    private static Factory ofRej(IcmTracepoint.RejReason reason) {
        return (time, node, localId, remoteId, state) ->
                new IcmTracepoint.SendRej(time, node, localId, remoteId, state, reason);
    }
}
