package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.DecodedEvent;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Turns captured packets into the events that are printed. */
final class DecodedPackets {
    private DecodedPackets() {}

    static DecodedEvent of(RdmaPacket packet, String remark, long connection) {
        Management mad = packet.mad();
        Map<String, Object> fields = new LinkedHashMap<>();
        String family;
        String label = packet.name();
        if (mad == null) {
            family = packet.opcode().service().name();
            label += " qp " + Words.hex(packet.destQp()) + " psn " + Words.hex(packet.psn());
            putTransport(packet, fields);
        } else {
            family = switch (mad.kind()) {
                case SA_REQUEST, SA_RESPONSE -> "sa";
                case OTHER -> "mad";
                default -> "cm";
            };
            putManagement(mad, fields);
        }
        putClass(packet.envelope(), fields);
        return new DecodedEvent(
                packet.place(),
                (family + "." + packet.name()).toLowerCase(Locale.ROOT),
                packet.destination().toString(),
                label,
                fields,
                remark,
                connection);
    }

    static DecodedEvent of(Dissector.Cnp cnp, Place place) {
        Map<String, Object> fields = new LinkedHashMap<>();
        putHex(fields, "dest_qp", cnp.destQp());
        putClass(cnp.envelope(), fields);
        return new DecodedEvent(place, "cnp", cnp.envelope().destination().toString(), "CNP", fields, "", 0);
    }

    static DecodedEvent of(Dissector.PauseFrame pause, Place place) {
        boolean resumes = pause.paused() == 0;
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("priorities", TrafficClass.describe(resumes ? pause.resumed() : pause.paused()));
        fields.put("quanta", pause.quanta());
        return new DecodedEvent(
                place, resumes ? "pfc.resume" : "pfc.pause", "neighbour", resumes ? "RESUME" : "PAUSE", fields, "", 0);
    }

    /** Adds the DSCP and the ECN field, where they are not 0. */
    private static void putClass(Envelope envelope, Map<String, Object> fields) {
        int dscp = TrafficClass.dscp(envelope.trafficClass());
        if (dscp != 0) {
            fields.put("dscp", dscp);
        }
        if (TrafficClass.ecn(envelope.trafficClass()) != 0) {
            fields.put("ecn", envelope.isMarked() ? "CE" : "ECT");
        }
    }

    private static void putTransport(RdmaPacket packet, Map<String, Object> fields) {
        putHex(fields, "dest_qp", packet.destQp());
        putHex(fields, "psn", packet.psn());
        putHex(fields, "syndrome", packet.syndrome());
        putHex(fields, "va", packet.remoteAddress());
        putHex(fields, packet.opcode().hasDeth() ? "qkey" : "rkey", packet.key());
        put(fields, "length", packet.dmaLength());
        if (packet.payloadBytes() > 0 || packet.opcode().isSend()) {
            fields.put("payload", packet.payloadBytes());
        }
        if (packet.ackRequest()) {
            fields.put("ack_req", true);
        }
    }

    private static void putManagement(Management mad, Map<String, Object> fields) {
        if (!mad.isOfConnection()) {
            putHex(fields, "tid", mad.transactionId());
            putHex(fields, "status", mad.status());
            return;
        }
        Management.Terms terms = mad.terms();
        putHex(fields, "local_id", mad.senderId());
        putHex(fields, "remote_id", mad.kind() == Management.Kind.REQ ? Fields.CUT : mad.receiverId());
        putHex(fields, "service_id", terms.serviceId());
        putHex(fields, "qpn", terms.qpn());
        putHex(fields, "psn", terms.startingPsn());
        put(fields, "responder_resources", terms.responderResources());
        put(fields, "timeout", terms.ackTimeout());
        put(fields, "retry_cnt", terms.retryCount());
        put(fields, "rnr_retry", terms.rnrRetry());
        put(fields, "reason", mad.kind() == Management.Kind.REJ ? mad.status() : Fields.CUT);
    }

    private static void put(Map<String, Object> fields, String name, long value) {
        if (value != Fields.CUT) {
            fields.put(name, value);
        }
    }

    private static void putHex(Map<String, Object> fields, String name, long value) {
        if (value != Fields.CUT) {
            fields.put(name, Words.hex(value));
        }
    }
}
