package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Intervals;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Rejects;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.wire.CmRej;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the connection manager's messages for one connection. */
final class Handshake {
    private static final int MAX_LISTED = 12;

    private final Diagnosis diagnosis;
    private final List<String> messages = new ArrayList<>(5);
    private @Nullable Exchange req;
    private @Nullable Exchange rep;
    private @Nullable Exchange dreq;
    private @Nullable RdmaPacket rej;
    private @Nullable RdmaPacket drep;

    /** How many other requests to the same listener were unanswered when the REQ was first sent. */
    private int queuedAhead;

    Handshake(Diagnosis diagnosis) {
        this.diagnosis = diagnosis;
    }

    Management.Terms reqTerms() {
        return req == null ? Management.Terms.NONE : req.message.terms();
    }

    Management.Terms repTerms() {
        return rep == null ? Management.Terms.NONE : rep.message.terms();
    }

    /** Tells whether a REQ repeats this connection's, rather than reusing its id. */
    boolean isRepeat(Management message) {
        return req == null || req.message.transactionId() == message.transactionId();
    }

    boolean awaitsReply() {
        return req != null && !req.answered;
    }

    void queuedBehind(int others) {
        queuedAhead = others;
    }

    /** Returns the message that began to take the connection down, or null. */
    @Nullable
    RdmaPacket closing() {
        return dreq != null ? dreq.first : rej;
    }

    /**
     * Takes a message, and returns a remark on it or nothing.
     *
     * @param older the connection that last had the active side's QP number, if the capture has one
     */
    String accept(RdmaPacket packet, Management message, @Nullable Connection older) {
        if (messages.size() < MAX_LISTED) {
            messages.add(message.name());
        } else {
            messages.set(MAX_LISTED - 1, "...");
        }
        switch (message.kind()) {
            case REQ -> {
                if (req != null) {
                    return req.repeat(packet);
                }
                req = new Exchange(packet, message);
            }
            case REP -> {
                if (rep != null) {
                    return rep.repeat(packet);
                }
                rep = new Exchange(packet, message);
                answer(req, packet);
            }
            case DREQ -> {
                if (dreq != null && dreq.first.source().equals(packet.source())) {
                    return dreq.repeat(packet);
                }
                established();
                // Two DREQs that cross end the connection as a DREP would.
                if (dreq == null) {
                    dreq = new Exchange(packet, message);
                } else {
                    dreq.answered = true;
                }
            }
            case DREP -> {
                drep = packet;
                answer(dreq, packet);
            }
            case RTU -> answer(rep, packet);
            case MRA -> {
                Exchange waiting = rep != null ? rep : req;
                if (waiting != null) {
                    waiting.mra = packet;
                }
            }
            case REJ -> {
                if (rej == null) {
                    reject(packet, message.status(), older);
                }
                return message.status() == Fields.CUT ? "" : Rejects.describe(message.status());
            }
            default -> {}
        }
        return "";
    }

    /** Notes that the active side has sent something that shows that it got the REP, even if the RTU was lost. */
    void established() {
        if (rep != null && rej == null) {
            rep.answered = true;
        }
    }

    void finish(long endNanos) {
        if (rej != null && rep != null && rep.last.number() > rej.number() && rep.sends > 1) {
            diagnosis.add(
                    rep.report(Problem.STRAY_REPLY)
                            .shown("packet %s had already rejected the connection".formatted(rej.number()))
                            .inferred(
                                    "the passive side lost that REJ or handled it before the REQ, and Linux does not answer a REP for an id that is gone"));
        }
        for (Exchange exchange :
                Stream.of(req, rep, dreq).filter(Objects::nonNull).toList()) {
            if (!exchange.answered && rej == null) {
                diagnosis.add(unanswered(exchange, endNanos));
            }
        }
    }

    /** Returns the messages, and the settings that they carried. */
    List<String> describe() {
        List<String> lines = new ArrayList<>(List.of(String.join(" ", messages)
                + (dreq == null || drep == null
                        ? ""
                        : "; the DREP took " + Words.span(drep.nanos() - dreq.first.nanos()))));
        Management.Terms terms = reqTerms();
        if (terms.ackTimeout() != Fields.CUT) {
            lines.add("the REQ has PSN %s, ACK timeout %s, retry count %s, RNR retry count %s and %s CM retries"
                    .formatted(
                            Words.hex(terms.startingPsn()),
                            Intervals.timeout(terms.ackTimeout()),
                            terms.retryCount(),
                            terms.rnrRetry(),
                            terms.maxCmRetries()));
        }
        if (repTerms().rnrRetry() != Fields.CUT) {
            lines.add("the REP has PSN %s and RNR retry count %s"
                    .formatted(Words.hex(repTerms().startingPsn()), repTerms().rnrRetry()));
        }
        return lines;
    }

    private void answer(@Nullable Exchange exchange, RdmaPacket answer) {
        if (exchange == null || exchange.answered) {
            return;
        }
        exchange.answered = true;
        if (exchange.sends == 1) {
            return;
        }
        if (exchange.mra != null) {
            diagnosis.add(exchange.reportLate(Problem.SLOW_ACCEPT, answer)
                    .notShown("what the peer's program was doing meanwhile"));
        } else if (exchange.message.kind() == Management.Kind.DREQ) {
            diagnosis.add(
                    exchange.reportLate(Problem.SLOW_DISCONNECT, answer)
                            .notShown(
                                    "whether a message was lost or the peer's program was slow: Linux sends the DREP only when that calls rdma_disconnect or destroys its id"));
        } else {
            diagnosis.add(
                    withSilence(
                            exchange,
                            exchange.reportLate(Problem.MESSAGE_REPEATED, answer)
                                    .inferred(
                                            "the earlier ones were dropped, because Linux answers the repeat of a message that it holds with an MRA")));
        }
    }

    private Occurrence unanswered(Exchange exchange, long endNanos) {
        Occurrence occurrence = exchange.reportUnanswered(Problem.NO_ANSWER, endNanos);
        if (exchange.sends > 1 && exchange.sends == reqTerms().maxCmRetries() + 1) {
            occurrence.inferred("that used up the REQ's %s CM retries, so the sender gave up%s"
                    .formatted(
                            exchange.sends - 1,
                            exchange.message.kind() == Management.Kind.DREQ ? "" : " with UNREACHABLE"));
        }
        return exchange.sends == 1
                ? occurrence.notShown(
                        "whether it or its answer was lost, or the answer came after the capture was stopped")
                : withSilence(exchange, occurrence);
    }

    /** Adds what can be said about a message that drew nothing. */
    private Occurrence withSilence(Exchange exchange, Occurrence occurrence) {
        if (exchange.mra != null) {
            return occurrence.notShown("why the peer's program did not answer");
        }
        if (exchange.message.kind() != Management.Kind.REQ) {
            return occurrence.notShown(
                    "whether packets were lost, or the peer was down or no longer wanted the connection");
        }
        if (queuedAhead > 0) {
            occurrence.shown("when it was first sent, the same listener had %s unanswered"
                    .formatted(Words.counted(queuedAhead, "other request")));
        }
        return occurrence.notShown(
                "whether packets were lost, the peer was down, or the listener's backlog was full, in which case Linux drops a REQ without a REJ");
    }

    private void reject(RdmaPacket packet, int reason, @Nullable Connection older) {
        rej = packet;
        boolean byActiveSide = req != null
                ? req.first.source().equals(packet.source())
                : rep != null && rep.first.destination().equals(packet.source());
        String sent = "%s sent %s a REJ %s%s"
                .formatted(
                        packet.source(),
                        packet.destination(),
                        reason == Fields.CUT ? "whose reason was cut off" : "with " + Rejects.describe(reason),
                        req == null
                                ? ""
                                : ", %s after the REQ for %s"
                                        .formatted(
                                                Words.span(packet.nanos() - req.first.nanos()),
                                                reqTerms().service()));
        if (byActiveSide && req != null && !req.answered && req.sends > 1) {
            req.answered = true;
            diagnosis.add(withSilence(
                    req,
                    req.report(Problem.NO_ANSWER)
                            .shown("no REP came, and " + sent)
                            .inferred("the active side stopped waiting and destroyed its id")));
            return;
        }
        Occurrence occurrence = Rejects.explain(reason, packet.place());
        if (byActiveSide && reason == CmRej.CONSUMER_DEFINED) {
            occurrence = new Occurrence(Problem.PEER_WITHDREW, packet.place())
                    .inferred(
                            "the active side's program rejected the REP or destroyed its id, and the passive side gets REJECTED with status 28")
                    .notShown("why it gave up");
        } else if (!byActiveSide) {
            answer(req, packet);
        }
        occurrence.shown(sent);
        if (req != null) {
            req.answered = true;
        }
        if (reason == CmRej.STALE_CONNECTION && older != null) {
            RdmaPacket closed = older.closing();
            occurrence.shown("the connection that began at packet %s has the same QP number, %s, and %s"
                    .formatted(
                            older.firstPacket(),
                            Words.hex(reqTerms().qpn()),
                            closed == null
                                    ? "had not been disconnected"
                                    : "its %s was sent %s before the REJ"
                                            .formatted(closed.name(), Words.span(packet.nanos() - closed.nanos()))));
        }
        diagnosis.add(occurrence);
    }
}
