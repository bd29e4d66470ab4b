package io.rdmasim.analysis.explain;

import io.rdmasim.sim.observe.Observation.Occurrence;
import io.rdmasim.sim.wire.CmRej;

/** Says what an event was, as a link of a chain. */
final class EventWords {
    private final History history;

    EventWords(History history) {
        this.history = history;
    }

    Cause lead(Cause reason, Occurrence event) {
        Cause link = reason.led(event.type().name(), () -> describe(event));
        boolean outlasted = event.is("rc.retries_spent")
                && reason.chain().anyMatch(cause -> cause.mechanism().matches("link-down|delayed"))
                && reason.root().summary().matches("port-down|split|switch-down|latency");
        return outlasted
                ? link.remedy("raise qp.timeout or qp.retry_cnt, so that the retries outlast the outage")
                : link;
    }

    private String describe(Occurrence event) {
        String host = history.name(event);
        String peer = history.name(history.nodeIn(event, "peer"));
        String at = Words.at(event.time());
        String qp = Words.hex(event.get("qpn"));
        return switch (event.type().name()) {
            case "connection.lost" ->
                "%s lost connection %s to %s at %s: %s"
                        .formatted(host, event.get("connection"), peer, at, event.label("why"));
            case "connection.failed" ->
                "%s failed to make connection %s to %s at %s: %s"
                        .formatted(host, event.get("connection"), peer, at, event.label("why"));
            case "wc.error" ->
                "a request on QP %s of %s failed at %s with status %s, %s"
                        .formatted(qp, host, at, event.get("status"), event.label("status"));
            case "rc.retries_spent" ->
                "PSN %s was sent %s in %s, which spent the retries"
                        .formatted(
                                Words.hex(event.get("psn")),
                                Words.times(event.get("sent")),
                                Words.span(event.get("waited")));
            case "rc.stall" ->
                "QP %s of %s had been stuck at PSN %s for %s at %s"
                        .formatted(qp, host, Words.hex(event.get("psn")), Words.span(event.get("waited")), at);
            case "cm.timeout" ->
                "%s gave up on %s at %s, after %s in %s"
                        .formatted(host, peer, at, Words.span(event.time() - event.get("heard")), event.label("state"));
            case "cm.rej" ->
                "%s sent %s REJ %s (%s) at %s"
                        .formatted(host, peer, event.get("reason"), CmRej.describe((int) event.get("reason")), at);
            case "cm.close" ->
                "%s %s at %s"
                        .formatted(
                                host,
                                event.label("state").equals("ESTABLISHED")
                                        ? "sent a DREQ"
                                        : "destroyed or rejected its id in " + event.label("state"),
                                at);
            case "cm.rejected" -> "%s got a REJ in %s at %s".formatted(host, event.label("state"), at);
            case "rdma_cm.error" ->
                "an id on %s got %s with status %s for %s at %s"
                        .formatted(host, event.label("event"), event.get("status"), peer, at);
            case "cq.overrun" -> "a completion of QP %s on %s was lost at %s".formatted(qp, host, at);
            default -> "an app on %s received %s wrong bytes at %s".formatted(host, event.get("bytes"), at);
        };
    }
}
