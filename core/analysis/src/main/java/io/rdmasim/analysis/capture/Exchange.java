package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Intervals;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Words;
import org.jspecify.annotations.Nullable;

/** A management message, which its sender repeats until it is answered. */
final class Exchange {
    final RdmaPacket first;
    final Management message;
    private final Intervals intervals = new Intervals();
    RdmaPacket last;
    int sends = 1;

    /** The MRA with which the receiver said that it has the message, and needs longer. */
    @Nullable
    RdmaPacket mra;

    boolean answered;

    Exchange(RdmaPacket first, Management message) {
        this.first = first;
        this.message = message;
        last = first;
    }

    /** Takes a repeat, and returns a remark on it. */
    String repeat(RdmaPacket packet) {
        long wait = packet.nanos() - last.nanos();
        intervals.add(wait);
        last = packet;
        sends++;
        return "retry %s, after %s".formatted(sends - 1, Words.span(wait));
    }

    /** Starts the report of a problem with this message. */
    Occurrence report(Problem problem) {
        String service = message.kind() == Management.Kind.REQ
                ? " for " + message.terms().service()
                : "";
        Occurrence occurrence = new Occurrence(problem, first.place())
                .shown("the %s to %s%s was sent %s%s"
                        .formatted(
                                message.name(),
                                first.destination(),
                                service,
                                Words.times(sends),
                                sends == 1 ? "" : ", " + Words.span(intervals.median()) + " apart"));
        return mra == null
                ? occurrence
                : occurrence.shown(
                        "packet %s is an MRA, so the peer's kernel had the message and was waiting for its consumer"
                                .formatted(mra.number()));
    }

    /** Starts the report of an answer that came late. */
    Occurrence reportLate(Problem problem, RdmaPacket answer) {
        long waited = answer.nanos() - first.nanos();
        return report(problem)
                .waited(waited)
                .shown("the %s came %s after the first%s"
                        .formatted(
                                answer.name(),
                                Words.span(waited),
                                sends == 1
                                        ? ""
                                        : ", and " + Words.span(answer.nanos() - last.nanos()) + " after the last"));
    }

    /** Starts the report of an answer that the capture lacks. A message that was sent only once may just be in flight. */
    Occurrence reportUnanswered(Problem ifRepeated, long endNanos) {
        return report(sends == 1 ? Problem.ANSWER_NOT_CAPTURED : ifRepeated)
                .waited(last.nanos() - first.nanos())
                .shown("no answer followed in the next %s of the capture"
                        .formatted(Words.span(Math.max(0, endNanos - last.nanos()))));
    }
}
