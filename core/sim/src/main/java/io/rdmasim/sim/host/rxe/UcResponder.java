package io.rdmasim.sim.host.rxe;

import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Psn;
import org.jspecify.annotations.Nullable;

/**
 * The UC responder, which accepts whole messages and drops incomplete ones. It sends no responses, and only a local
 * error with a receive or its completion is fatal.
 */
final class UcResponder {
    private final Qp qp;
    private final Reassembly reassembly;
    private int expectedPsn;

    UcResponder(Qp qp) {
        this.qp = qp;
        reassembly = new Reassembly(qp);
    }

    /**
     * Handles a packet, and returns why it was dropped, or null. A message's first packet may have any PSN (check_psn
     * in rxe_resp.c).
     */
    @Nullable
    DropReason receive(Packet packet) {
        if (packet.psn != expectedPsn || packet.opcode.isFirst()) {
            reassembly.abandon();
        }
        expectedPsn = Psn.plus(packet.psn, 1);
        RequestOutcome outcome = reassembly.place(packet);
        switch (outcome) {
            case ACCEPTED -> {}
            case NOT_READY, INVALID_REQUEST, ACCESS_VIOLATION -> {
                reassembly.abandon();
                return outcome == RequestOutcome.NOT_READY ? DropReason.NO_RECEIVE : DropReason.BROKEN_MESSAGE;
            }
            default -> outcome.fail(qp);
        }
        return null;
    }
}
