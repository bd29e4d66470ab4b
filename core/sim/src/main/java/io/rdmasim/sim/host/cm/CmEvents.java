package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.CmRej;

/** Makes ib_cm's events, other than its tracepoints. */
final class CmEvents {

    private final Recorder recorder;
    private final Topology topology;

    CmEvents(Recorder recorder, Topology topology) {
        this.topology = topology;
        this.recorder = recorder;
    }

    void listening(long serviceId, boolean begins) {
        recorder.emit(
                begins
                        ? new IbCmEvent.Listen(recorder.now(), recorder.node(), serviceId)
                        : new IbCmEvent.Unlisten(recorder.now(), recorder.node(), serviceId));
    }

    void sent(CmRej reject, Path to) {
        recorder.emit(new IbCmEvent.RejSent(
                recorder.now(),
                recorder.node(),
                reject.receiverId(),
                reject.reason(),
                to.inEvents(topology),
                reject.senderId()));
    }

    void refused(IbCmEvent.Refusal why, long serviceId, Path from, int remoteId) {
        recorder.emit(new IbCmEvent.Refused(
                recorder.now(), recorder.node(), why, serviceId, from.inEvents(topology), remoteId));
    }

    void timedOut(CmConnection id) {
        recorder.emit(new IbCmEvent.Timeout(recorder.now(), recorder.node(), id.state(), id.side()));
    }

    /** Records that this side is ending the connection with a DREQ or a REJ. */
    void closing(CmConnection id) {
        recorder.emit(new IbCmEvent.Close(recorder.now(), recorder.node(), id.state(), id.side()));
    }

    /** Records a REJ that arrived when this side was not waiting for an answer to its REQ. */
    void rejected(CmConnection id) {
        recorder.emit(new IbCmEvent.Rejected(recorder.now(), recorder.node(), id.state(), id.side()));
    }

    /**
     * Records that {@code old} is stale. {@code waitingId} is the local id that received the REP with the reused QPN,
     * or 0 if the QPN came in a REQ.
     */
    void stale(CmConnection old, int newRemoteId, int waitingId) {
        recorder.emit(
                new IbCmEvent.Stale(recorder.now(), recorder.node(), old.state(), newRemoteId, waitingId, old.side()));
    }

    void attributesRefused(long remoteGuid, int remoteId) {
        recorder.emit(new EvidenceEvent.AttributesRefused(recorder.now(), recorder.node(), remoteGuid, remoteId));
    }

    void qpnCollision(CmConnection old, long remoteGuid, int remoteQpn) {
        recorder.emit(new EvidenceEvent.QpnCollision(
                recorder.now(), recorder.node(), remoteGuid, remoteQpn, old.localId(), old.state()));
    }

    void qpnReleased(CmConnection old) {
        recorder.emit(new EvidenceEvent.QpnReleased(recorder.now(), recorder.node(), old.localId()));
    }

    void stateChanged(CmConnection id) {
        if (recorder.isTracing()) {
            recorder.emit(new IbCmEvent.CmStateChanged(
                    recorder.now(), recorder.node(), id.localId(), id.remoteId(), id.state()));
        }
    }
}
