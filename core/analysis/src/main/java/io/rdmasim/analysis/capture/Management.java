package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.MemberRecord;
import io.rdmasim.sim.wire.PathRecord;
import java.util.List;

/**
 * What the analysis needs of a management datagram. Any field may be {@link Fields#CUT}, which is why the model's own
 * decoders, which want all 256 bytes, are not used.
 *
 * @param status a response's status, a REJ's reason or a SIDR_REP's status
 * @param terms what a REQ or a REP says about its sender's QP
 * @param cut whether the snap length took a field that is needed to follow the exchange
 */
record Management(
        Kind kind,
        String name,
        long transactionId,
        long senderId,
        long receiverId,
        int status,
        Terms terms,
        boolean cut) {
    private static final int HEADER_BYTES = 24;
    private static final int FIRST_CM_ATTRIBUTE = 0x10;
    private static final int RMPP_DATA = 1;
    private static final List<Kind> CM_KINDS = List.of(
            Kind.REQ, Kind.MRA, Kind.REJ, Kind.REP, Kind.RTU, Kind.DREQ, Kind.DREP, Kind.SIDR_REQ, Kind.SIDR_REP);

    /** The connection manager's messages, the subnet administrator's, and the rest. */
    enum Kind {
        REQ,
        MRA,
        REJ,
        REP,
        RTU,
        DREQ,
        DREP,
        SIDR_REQ,
        SIDR_REP,
        SA_REQUEST,
        SA_RESPONSE,
        OTHER
    }

    /**
     * The QP settings in a CM message. {@code ackTimeout} is an exponent, and it and {@code retryCount} hold for both
     * QPs. {@code rnrRetry} is how often the message's receiver may retry a send that finds no receive posted.
     */
    record Terms(
            long serviceId,
            int qpn,
            int startingPsn,
            int responderResources,
            int ackTimeout,
            int retryCount,
            int rnrRetry,
            int maxCmRetries) {
        static final Terms NONE = new Terms(
                Fields.CUT, Fields.CUT, Fields.CUT, Fields.CUT, Fields.CUT, Fields.CUT, Fields.CUT, Fields.CUT);

        static Terms ofReq(Fields body) {
            return new Terms(
                    body.getLong(8, 8),
                    body.get(32, 3),
                    body.get(44, 3),
                    body.get(35, 1),
                    body.bits(95, 3, 5),
                    body.bits(47, 0, 3),
                    body.bits(50, 0, 3),
                    body.bits(51, 4, 4));
        }

        static Terms ofRep(Fields body) {
            return new Terms(
                    Fields.CUT,
                    body.get(12, 3),
                    body.get(20, 3),
                    body.get(24, 1),
                    Fields.CUT,
                    Fields.CUT,
                    body.bits(27, 5, 3),
                    Fields.CUT);
        }

        /** A DREQ gives only a QP number, which is its receiver's. */
        static Terms ofDreq(Fields body) {
            return new Terms(
                    Fields.CUT, body.get(8, 3), Fields.CUT, Fields.CUT, Fields.CUT, Fields.CUT, Fields.CUT, Fields.CUT);
        }

        /** Names the service. rdma_cm's service IDs end in a port number (rdma_get_service_id). */
        String service() {
            return serviceId == Fields.CUT
                    ? "a service whose ID was cut off"
                    : serviceId >>> 24 == 1 ? "port " + (serviceId & 0xffff) : "service " + Words.hex(serviceId);
        }
    }

    static Management read(Fields mad) {
        int managementClass = mad.get(1, 1);
        int attribute = mad.get(16, 2);
        long transactionId = mad.getLong(8, 8);
        int index = attribute - FIRST_CM_ATTRIBUTE;
        if (managementClass == Mad.CLASS_CM && index >= 0 && index < CM_KINDS.size()) {
            return readCm(CM_KINDS.get(index), transactionId, mad.from(HEADER_BYTES));
        }
        Kind kind = Kind.OTHER;
        String name =
                managementClass == Mad.CLASS_SUBNET || managementClass == Mad.CLASS_SUBNET_DIRECTED ? "SMP" : "MAD";
        // The ACKs of a table's segments repeat the query's method and id, but are no queries.
        boolean rmppControl = mad.bits(26, 0, 1) == 1 && mad.get(25, 1) != RMPP_DATA;
        if (managementClass == Mad.CLASS_SA
                && attribute != Fields.CUT
                && !rmppControl
                && mad.bits(3, 0, 7) != Mad.REPORT) {
            kind = mad.bits(3, 7, 1) == 1 ? Kind.SA_RESPONSE : Kind.SA_REQUEST;
            name = recordName(attribute) + (kind == Kind.SA_RESPONSE ? "_RESPONSE" : "_QUERY");
        }
        return new Management(
                kind, name, transactionId, Fields.CUT, Fields.CUT, mad.get(4, 2), Terms.NONE, attribute == Fields.CUT);
    }

    boolean isOfConnection() {
        return kind.compareTo(Kind.DREP) <= 0;
    }

    private static Management readCm(Kind kind, long transactionId, Fields body) {
        int status = kind == Kind.REJ ? body.get(10, 2) : kind == Kind.SIDR_REP ? body.get(4, 1) : 0;
        Terms terms = switch (kind) {
            case REQ -> Terms.ofReq(body);
            case REP -> Terms.ofRep(body);
            case DREQ -> Terms.ofDreq(body);
            default -> Terms.NONE;
        };
        boolean cut = !body.has(8)
                || status == Fields.CUT
                || ((kind == Kind.REQ || kind == Kind.REP) && terms.qpn == Fields.CUT);
        return new Management(
                kind, kind.name(), transactionId, body.getLong(0, 4), body.getLong(4, 4), status, terms, cut);
    }

    private static String recordName(int attribute) {
        return attribute == PathRecord.ATTRIBUTE ? "PATH" : attribute == MemberRecord.ATTRIBUTE ? "MULTICAST" : "SA";
    }
}
