package io.rdmasim.analysis.capture;

import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.wire.SaMad;
import io.rdmasim.sim.wire.SidrRep;
import java.util.LinkedHashMap;
import java.util.Map;

/** Matches queries with their responses by transaction id: those to the subnet administrator, and SIDR's for a UD service. */
final class Queries {
    private static final int MAX_OPEN = 20_000;

    private record Key(Address asker, long transactionId) {}

    private final Diagnosis diagnosis;
    private final Map<Key, Exchange> open = new LinkedHashMap<>();

    Queries(Diagnosis diagnosis) {
        this.diagnosis = diagnosis;
    }

    /** Takes a management datagram that belongs to no connection, and returns a remark on it or nothing. */
    String accept(RdmaPacket packet, Management mad) {
        return switch (mad.kind()) {
            case SA_REQUEST, SIDR_REQ -> ask(packet, mad);
            case SA_RESPONSE, SIDR_REP -> answer(packet, mad);
            default -> "";
        };
    }

    void finish(long endNanos) {
        open.values().forEach(query -> unanswered(query, endNanos));
    }

    private String ask(RdmaPacket packet, Management mad) {
        Exchange earlier = open.putIfAbsent(new Key(packet.source(), mad.transactionId()), new Exchange(packet, mad));
        if (open.size() > MAX_OPEN) {
            unanswered(requireNonNull(open.remove(open.keySet().iterator().next())), packet.nanos());
        }
        return earlier == null ? "" : earlier.repeat(packet);
    }

    private String answer(RdmaPacket packet, Management mad) {
        Exchange query = open.remove(new Key(packet.destination(), mad.transactionId()));
        if (query != null && query.sends > 1) {
            diagnosis.add(query.reportLate(Problem.MESSAGE_REPEATED, packet)
                    .notShown("whether packets were lost, or the receiver was behind with its work"));
        }
        if (mad.status() == 0 || mad.status() == Fields.CUT) {
            return "";
        }
        boolean sidr = mad.kind() == Management.Kind.SIDR_REP;
        String status = "status %s (%s)"
                .formatted(Words.hex(mad.status()), sidr ? sidrStatus(mad.status()) : saStatus(mad.status()));
        Problem problem = !sidr
                ? Problem.SA_REFUSED
                : mad.status() == SidrRep.UNSUPPORTED ? Problem.NO_LISTENER : Problem.PEER_REJECTED;
        diagnosis.add(new Occurrence(problem, packet.place())
                .shown("the %s to %s has %s".formatted(mad.name(), packet.destination(), status)));
        return status;
    }

    private void unanswered(Exchange query, long endNanos) {
        diagnosis.add(query.reportUnanswered(
                        query.message.kind() == Management.Kind.SIDR_REQ ? Problem.NO_ANSWER : Problem.NO_SA_ANSWER,
                        endNanos)
                .notShown("whether packets were lost, or the receiver was down or behind with its work"));
    }

    private static String saStatus(int status) {
        return switch (status) {
            case SaMad.STATUS_NO_RESOURCES -> "no resources";
            case SaMad.STATUS_INVALID -> "invalid request";
            case SaMad.STATUS_NO_RECORDS -> "no records";
            case SaMad.STATUS_TOO_MANY_RECORDS -> "too many records";
            case SaMad.STATUS_TOO_FEW_COMPONENTS -> "too few components";
            default -> "an error";
        };
    }

    private static String sidrStatus(int status) {
        return status == SidrRep.UNSUPPORTED
                ? "service not supported"
                : status == SidrRep.REJECT ? "rejected" : "an error";
    }
}
