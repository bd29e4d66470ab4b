package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.wire.CmRej;

/** Describes an event in words, for a link of a chain of causes. */
final class EventDescriptions {
    private final History history;

    EventDescriptions(History history) {
        this.history = history;
    }

    String of(ConnectionEvent.Lost lost) {
        return "%s lost connection %s to %s at %s: %s"
                .formatted(host(lost), lost.connection(), peer(lost), at(lost), lost.why());
    }

    String of(ConnectionEvent.Failed failed) {
        return "%s failed to make connection %s to %s at %s: %s"
                .formatted(host(failed), failed.connection(), peer(failed), at(failed), failed.why());
    }

    String of(VerbsEvent.CompletionError error) {
        return "a request on QP %s of %s failed at %s with status %s, %s"
                .formatted(qp(error), host(error), at(error), error.status().number(), error.status());
    }

    String of(VerbsEvent.CqOverrun overrun) {
        return "a completion of QP %s on %s was lost at %s".formatted(qp(overrun), host(overrun), at(overrun));
    }

    String of(VerbsEvent.NeighbourTimeout timeout) {
        return "a neighbour look-up by %s went unanswered until %s, so %s failed with ETIMEDOUT"
                .formatted(
                        host(timeout),
                        at(timeout),
                        timeout.qpn() == 0 ? "ibv_create_ah" : "ibv_modify_qp of QP " + qp(timeout));
    }

    String of(RcEvent.RetriesSpent spent) {
        return "PSN %s was sent %s in %s, which spent the retries"
                        .formatted(Words.hex(spent.psn()), Words.times(spent.sent()), Quantities.span(spent.waited()))
                + remarkOnTimer(spent);
    }

    String of(RcEvent.Stall stall) {
        return "QP %s of %s had been stuck at PSN %s for %s at %s"
                        .formatted(
                                qp(stall),
                                host(stall),
                                Words.hex(stall.psn()),
                                Quantities.span(stall.waited()),
                                at(stall))
                + remarkOnTimer(stall);
    }

    String of(IbCmEvent.Timeout timeout) {
        return "%s gave up on %s at %s, after %s in %s"
                .formatted(
                        host(timeout),
                        peer(timeout),
                        at(timeout),
                        Quantities.span(timeout.time() - timeout.side().heard()),
                        timeout.state());
    }

    String of(IbCmEvent.RejSent reject) {
        return "%s sent %s REJ %s (%s) at %s"
                .formatted(host(reject), peer(reject), reject.reason(), CmRej.describe(reject.reason()), at(reject));
    }

    String of(IbCmEvent.Close close) {
        String how = close.state() == CmState.ESTABLISHED
                ? "sent a DREQ"
                : "destroyed or rejected its id in " + close.state();
        return "%s %s at %s".formatted(host(close), how, at(close));
    }

    String of(IbCmEvent.Rejected rejected) {
        return "%s got a REJ in %s at %s".formatted(host(rejected), rejected.state(), at(rejected));
    }

    String of(RdmaCmEvent.IdError error) {
        return "an id on %s got %s with status %s for %s at %s"
                .formatted(host(error), error.event(), error.status(), peer(error), at(error));
    }

    String of(VerbsEvent.QpEnded ended) {
        String format = switch (ended.how()) {
            case DESTROYED -> "the app on %s had destroyed QP %s at %s";
            case RESET -> "the app on %s had reset QP %s at %s";
            case MOVED_TO_ERR -> "the app on %s had moved QP %s to ERR at %s";
            case CLOSED -> "the app on %s had closed the verbs context of QP %s at %s";
        };
        return format.formatted(host(ended), qp(ended), at(ended));
    }

    String of(AppEvent.GaveUp gaveUp) {
        return "an app on %s gave up%s at %s: %s"
                .formatted(
                        host(gaveUp),
                        history.peerOf(gaveUp) < 0 ? "" : " on " + peer(gaveUp),
                        at(gaveUp),
                        gaveUp.why());
    }

    String of(AppEvent.CallFailed call) {
        return "a call of an app on %s failed at %s: %s"
                .formatted(host(call), at(call), Quantities.quoted(call.text()));
    }

    String of(AppEvent.TcpFailed failed) {
        return "%s %s port %s of %s by TCP on %s at %s"
                .formatted(
                        host(failed),
                        failed.connected() ? "lost its connection to" : "could not connect to",
                        failed.port(),
                        peer(failed),
                        failed.ipoib() ? "IPoIB" : "the management network",
                        at(failed));
    }

    String of(AppEvent.Corrupt corrupt) {
        return "an app on %s received %s wrong bytes at %s".formatted(host(corrupt), corrupt.bytes(), at(corrupt));
    }

    String of(AppEvent.Failed failed) {
        return "the app '%s' on %s failed at %s: %s"
                .formatted(failed.name(), host(failed), at(failed), Quantities.quoted(failed.text()));
    }

    String of(ProgramEvent.Exited exit) {
        return "the program '%s' on %s %s at %s%s"
                .formatted(
                        exit.name(),
                        host(exit),
                        new ExitStatus(exit.status(), exit.signal()),
                        at(exit),
                        exit.text().isEmpty() ? "" : ", after printing " + Quantities.quoted(exit.text()));
    }

    private String remarkOnTimer(RcEvent.Stuck stuck) {
        return stuck.rnr() ? "" : new AckTimers(history).remarkOn(history.endOf(stuck));
    }

    private String host(Event event) {
        return history.name(event);
    }

    private String peer(Event event) {
        return history.name(history.peerOf(event));
    }

    private static String at(Event event) {
        return Quantities.at(event.time());
    }

    private static String qp(Event event) {
        return Words.hex(event.qpn());
    }
}
