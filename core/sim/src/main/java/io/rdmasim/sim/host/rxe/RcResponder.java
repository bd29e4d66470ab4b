package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpState;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.WorkQueues;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** Takes the peer's requests in order, carries each out once, and answers. */
final class RcResponder {
    private final Qp qp;
    private final Reassembly reassembly;

    /** The responder for READs and atomics. It is created on first use, because most connections never need it. */
    private @Nullable FetchResponder fetches;

    private int expectedPsn;

    /**
     * The PSN of the latest SEND or WRITE packet. A duplicate must be acknowledged again (C9-105 in the specification),
     * and this PSN is used. An ACK with a later READ's PSN would tell the peer that the READ's response was lost.
     */
    private int acknowledgeablePsn;

    private int msn;

    /**
     * Whether the current gap has had its one NAK. Further packets beyond the gap are discarded silently (sent_psn_nak
     * in rxe_resp.c).
     */
    private boolean nakSent;

    private boolean refused;

    /** Whether any request has had the expected PSN. */
    private boolean inStep;

    /** No RNR NAK is recorded before this time. They can come by the thousand, so their events are rate-limited. */
    private long quietUntil;

    RcResponder(Qp qp) {
        this.qp = qp;
        reassembly = new Reassembly(qp);
        expectedPsn = qp.get(QpAttr.RQ_PSN);
        acknowledgeablePsn = Psn.plus(expectedPsn, -1);
    }

    void request(Packet packet) {
        int ahead = Psn.distance(packet.psn, expectedPsn);
        boolean carriesData = packet.opcode.isSend() || packet.opcode.isWrite();
        if (ahead != 0 && !inStep) {
            qp.events().failed(Check.FIRST_PSN, packet.psn, expectedPsn);
        }
        if (ahead == 0) {
            inStep = true;
            nakSent = false;
            conclude(packet, carriesData ? place(packet) : serve(packet));
        } else if (ahead < 0) {
            qp.adapter().recorder().count(Counter.RC_DUPLICATES);
            if (!carriesData) {
                fetches().replay(packet, msn);
            } else if (packet.ackRequest || qp.adapter().has(Quirk.ACKS_EVERY_DUPLICATE)) {
                respond(acknowledgeablePsn, Syndrome.ACK);
            }
        } else if (!nakSent) {
            nakSent = true;
            qp.adapter().recorder().count(Counter.RC_SEQUENCE_NAKS);
            respond(expectedPsn, Syndrome.NAK_SEQUENCE);
        }
    }

    void resume() {
        if (fetches != null) {
            fetches.resume();
        }
    }

    /**
     * Discards the queued responses, unless this responder itself refused a request. In that case the earlier responses
     * and the NAK are still sent.
     */
    void stop() {
        if (fetches != null && !(refused && qp.state() == QpState.ERR)) {
            fetches.discard();
        }
    }

    private RequestOutcome place(Packet packet) {
        RequestOutcome outcome = reassembly.place(packet);
        if (outcome == RequestOutcome.ACCEPTED) {
            acknowledgeablePsn = packet.psn;
            expectedPsn = Psn.plus(packet.psn, 1);
            msn = Psn.plus(msn, packet.opcode.isLast() ? 1 : 0);
            if (packet.ackRequest) {
                respond(packet.psn, Syndrome.ACK);
            }
        }
        return outcome;
    }

    private RequestOutcome serve(Packet packet) {
        RequestOutcome outcome = reassembly.isInProgress()
                ? RequestOutcome.invalid(qp, Check.OPCODE_SEQUENCE, 0, 0)
                : fetches().serve(packet, Psn.plus(msn, 1));
        if (outcome == RequestOutcome.ACCEPTED) {
            expectedPsn = Psn.plus(packet.psn, Segmenter.packetsFor(qp, packet.dmaLength));
            msn = Psn.plus(msn, 1);
        }
        return outcome;
    }

    private void conclude(Packet packet, RequestOutcome outcome) {
        if (outcome == RequestOutcome.NOT_READY) {
            nakSent = !qp.adapter().has(Quirk.RNR_RESTARTS_MESSAGE);
            qp.adapter().recorder().count(Counter.RC_RNR_NAKS);
            if (qp.adapter().clock().now() >= quietUntil) {
                quietUntil = qp.adapter().clock().now() + WorkQueues.STALL;
                RcEvents.notReady(qp);
            }
            respond(packet.psn, Syndrome.rnrNak(qp.get(QpAttr.MIN_RNR_TIMER)));
        } else if (outcome != RequestOutcome.ACCEPTED) {
            boolean silent = outcome == RequestOutcome.INVALID_REQUEST
                    && !qp.queues().hasClaimedReceive()
                    && qp.adapter().has(Quirk.SILENT_INVALID_REQUEST);
            if (outcome != RequestOutcome.COMPLETION_LOST && !silent) {
                respond(packet.psn, outcome.syndrome);
            }
            refused = true;
            RcEvents.refused(qp, packet, outcome);
            outcome.fail(qp);
        }
    }

    /** Sends an ACK or a NAK. Responses stay in order, so it waits behind the data of an earlier READ. */
    private void respond(int psn, int syndrome) {
        if (fetches != null && fetches.isBusy()) {
            fetches.acknowledge(psn, syndrome, msn);
        } else {
            qp.port().transmitter().send(FetchResponder.response(qp, Opcode.RC_ACKNOWLEDGE, psn, syndrome, msn));
        }
    }

    private FetchResponder fetches() {
        if (fetches == null) {
            fetches = new FetchResponder(qp);
        }
        return fetches;
    }
}
