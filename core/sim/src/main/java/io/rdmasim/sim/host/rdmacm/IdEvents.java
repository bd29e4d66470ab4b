package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.CmEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.observe.Recorder;

/** Records what happens to an id, for traces and for analysis. */
final class IdEvents {

    private IdEvents() {}

    /** Records a failure that no ib_cm event shows. */
    static void error(RdmaId id, CmEvent.Type type, int status) {
        Recorder recorder = id.recorder();
        recorder.emit(new RdmaCmEvent.IdError(recorder.now(), recorder.node(), type, status, id.side()));
    }

    static void socketBacklogFull(RdmaId request) {
        Recorder recorder = request.recorder();
        Side side = request.side();
        recorder.emit(new IbCmEvent.Refused(
                recorder.now(),
                recorder.node(),
                IbCmEvent.Refusal.SOCKET_BACKLOG_FULL,
                request.binding.serviceId(),
                side.peer(),
                side.remoteId()));
    }

    static void raised(RdmaId id, CmEvent.Type type, int status) {
        Recorder recorder = id.recorder();
        if (recorder.isTracing()) {
            recorder.emit(new RdmaCmEvent.Raised(recorder.now(), recorder.node(), id.localId(), type, status));
        }
    }

    static void read(RdmaId id, CmEvent event) {
        Recorder recorder = id.recorder();
        if (recorder.isTracing()) {
            recorder.emit(
                    new RdmaCmEvent.Read(recorder.now(), recorder.node(), id.localId(), event.type(), event.status()));
        }
    }
}
