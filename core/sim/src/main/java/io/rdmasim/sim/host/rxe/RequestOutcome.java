package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.Access;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.RecvWqe;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/**
 * The result of a request at the responder. A fatal result has a NAK syndrome, a status for the receive that the
 * request had claimed, and an asynchronous event for when it had claimed none.
 */
enum RequestOutcome {
    ACCEPTED(Syndrome.ACK, WcStatus.SUCCESS, null),
    NOT_READY(Syndrome.ACK, WcStatus.SUCCESS, null),
    INVALID_REQUEST(Syndrome.NAK_INVALID_REQUEST, WcStatus.REM_INV_REQ_ERR, AsyncEvent.Type.QP_REQ_ERR),
    ACCESS_VIOLATION(Syndrome.NAK_REMOTE_ACCESS, WcStatus.LOC_ACCESS_ERR, AsyncEvent.Type.QP_ACCESS_ERR),
    RECEIVE_TOO_SMALL(Syndrome.NAK_INVALID_REQUEST, WcStatus.LOC_LEN_ERR, null),
    RECEIVE_NOT_WRITABLE(Syndrome.NAK_REMOTE_OPERATION, WcStatus.LOC_PROT_ERR, null),
    /** The receive is too small or not writable, on a device that does not tell the two apart. */
    RECEIVE_UNUSABLE(Syndrome.NAK_REMOTE_OPERATION, WcStatus.LOC_QP_OP_ERR, null),
    /** The message has arrived, but its completion could not be queued. No response is sent. */
    COMPLETION_LOST(Syndrome.ACK, WcStatus.SUCCESS, AsyncEvent.Type.QP_FATAL);

    final int syndrome;

    private final WcStatus receiveStatus;
    private final AsyncEvent.@Nullable Type event;

    RequestOutcome(int syndrome, WcStatus receiveStatus, AsyncEvent.@Nullable Type event) {
        this.syndrome = syndrome;
        this.receiveStatus = receiveStatus;
        this.event = event;
    }

    /** Records the check that a request has failed, and returns the outcome of that. */
    static RequestOutcome invalid(Qp qp, Check check, long given, long allowed) {
        qp.events().failed(check, given, allowed);
        return INVALID_REQUEST;
    }

    /** Puts a payload into a receive, from {@code offset} on. */
    static RequestOutcome ofPlacing(Qp qp, RecvWqe receive, int offset, Payload payload) {
        RequestOutcome outcome = payload.length() > receive.length() - offset
                ? RECEIVE_TOO_SMALL
                : receive.scatter(qp, offset, payload) ? ACCEPTED : RECEIVE_NOT_WRITABLE;
        if (outcome == RECEIVE_TOO_SMALL) {
            qp.events().failed(Check.RECEIVE_LENGTH, (long) offset + payload.length(), receive.length());
        } else if (outcome == RECEIVE_NOT_WRITABLE) {
            qp.events().buffersRefused(receive.pd(), receive.buffers(), Access.LOCAL_WRITE);
        }
        return outcome != ACCEPTED && qp.adapter().has(Quirk.VAGUE_ERRORS) ? RECEIVE_UNUSABLE : outcome;
    }

    /** Reports a fatal outcome to the process, once, and moves the queue pair to ERR. */
    void fail(Qp qp) {
        boolean spoilsReceive = qp.queues().hasClaimedReceive();
        if (spoilsReceive) {
            qp.queues().failReceive(receiveStatus);
        }
        qp.fail(spoilsReceive ? null : event);
    }
}
