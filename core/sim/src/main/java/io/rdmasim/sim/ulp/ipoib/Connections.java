package io.rdmasim.sim.ulp.ipoib;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QueuePair;
import io.rdmasim.sim.host.cm.CmConnection;
import io.rdmasim.sim.wire.CmTerms;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;

/** The constants and set-up steps that the active and the passive end of a connection share. */
final class Connections {
    static final int MTU = 65_520;
    static final int BUFFER_BYTES = MTU + Datagram.HEADER_BYTES;

    private Connections() {}

    /**
     * Returns the CM parameters. Both retry counts are 0 (ipoib_cm_send_req), so one lost packet or one RNR NAK ends
     * the connection.
     */
    static CmTerms terms(QueuePair qp, int startingPsn, boolean srq) {
        return new CmTerms(qp.number(), startingPsn, 0, 0, /* retryCount= */ 0, /* rnrRetryCount= */ 0, false, srq);
    }

    static Payload privateData(LinkAddress own) {
        return Payload.wrap(ByteBuffer.allocate(2 * Integer.BYTES)
                .putInt(own.qpn())
                .putInt(BUFFER_BYTES)
                .array());
    }

    static void ready(QueuePair qp, CmConnection connection, int startingPsn) {
        qp.modify(connection.attributesFor(QpState.INIT));
        qp.modify(connection.attributesFor(QpState.RTR).set(QpAttr.RQ_PSN, startingPsn));
        qp.modify(connection.attributesFor(QpState.RTS));
    }
}
