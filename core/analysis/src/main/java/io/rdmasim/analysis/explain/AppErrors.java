package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.VerbsEvent;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The errors that apps counted, and the queue pairs that they went on using in ERR. */
final class AppErrors implements Rule {
    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        inquiry.history().all(AppEvent.ErrorCounted.class).forEach(error -> reportError(inquiry, error, failures));
        Map<End, VerbsEvent.PostedInError> latest = new LinkedHashMap<>();
        inquiry.history()
                .all(VerbsEvent.PostedInError.class)
                .forEach(posts -> latest.put(inquiry.history().endOf(posts), posts));
        latest.forEach((end, posts) ->
                failures.report(Symptom.POSTED_IN_ERROR, "", posts, () -> explain(inquiry, end, posts)));
    }

    /** An error with which an app gives up on a connection that it wants is counted as that connection, which is down. */
    private static void reportError(Inquiry inquiry, AppEvent.ErrorCounted error, Failures failures) {
        if (Stream.<ConnectionEvent>concat(
                        beside(inquiry, error, ConnectionEvent.Lost.class),
                        beside(inquiry, error, ConnectionEvent.Failed.class))
                .anyMatch(ended -> ended.app() == error.app())) {
            return;
        }
        beside(inquiry, error, AppEvent.GaveUp.class)
                .filter(gaveUp -> gaveUp.app() == error.app())
                .findFirst()
                .ifPresentOrElse(
                        gaveUp -> failures.report(
                                Symptom.APP_ERROR, gaveUp.why().name(), gaveUp, () -> explain(inquiry, gaveUp)),
                        () -> failures.report(
                                Symptom.APP_ERROR,
                                "",
                                error,
                                () -> inquiry.tracer().ofError(error)));
    }

    /** Returns the events of one kind that any adapter of the error's machine recorded at its instant. */
    private static <T extends Record & Event> Stream<T> beside(Inquiry inquiry, Event error, Class<T> kind) {
        return inquiry.topology().siblings(error.node()).stream()
                .flatMap(adapter -> inquiry.history().of(kind, adapter.id(), error.time(), error.time()).stream());
    }

    /** Explains work that waits for nothing on record, by a queue pair that its machine has gone on using in ERR. */
    static Optional<Cause> ofUseInError(Inquiry inquiry, int node, long time) {
        History history = inquiry.history();
        return inquiry.topology().siblings(node).stream()
                .flatMap(adapter ->
                        history.last(VerbsEvent.PostedInError.class, adapter.id(), time, any -> true).stream())
                .findFirst()
                .map(posts -> explain(inquiry, history.endOf(posts), posts).inferred());
    }

    /** An app that times out on a queue pair which it goes on using in ERR waits for that reason, whatever made it fail. */
    private static Cause explain(Inquiry inquiry, AppEvent.GaveUp gaveUp) {
        History history = inquiry.history();
        End end = history.endOf(gaveUp);
        return history.own(VerbsEvent.PostedInError.class, end, Time.NEVER)
                .filter(posts -> gaveUp.why() == WantedConnection.Ending.TIMEOUT
                        && posts.side().since() == end.since())
                .findFirst()
                .map(posts -> explain(inquiry, end, posts)
                        .ledTo(gaveUp.type().name(), () -> new EventDescriptions(history).of(gaveUp)))
                .orElseGet(() -> inquiry.tracer().follow(gaveUp));
    }

    private static Cause explain(Inquiry inquiry, End end, VerbsEvent.PostedInError posts) {
        String host = inquiry.history().name(posts);
        Optional<Cause> failure = inquiry.tracer().ofFirstFailure(end, posts.time());
        return Cause.root(
                        "posted-in-error",
                        "the app on " + host + " kept posting to a queue pair in ERR",
                        () -> "a queue pair stays in ERR until its app resets it"
                                + failure.map(cause -> ", and this one had entered it by "
                                                + cause.root().title())
                                        .orElse(""))
                .remedy("reset the queue pair and connect it again, or make a new one")
                .ledTo(
                        posts.type().name(),
                        () -> "%s had posted %s to QP %s in ERR by %s, and each was flushed"
                                .formatted(
                                        host,
                                        Words.counted(posts.posts(), "send"),
                                        Words.hex(posts.qpn()),
                                        Quantities.at(posts.time())));
    }
}
