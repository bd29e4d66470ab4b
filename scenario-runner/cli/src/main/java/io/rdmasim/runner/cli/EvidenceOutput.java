package io.rdmasim.runner.cli;

import io.rdmasim.analysis.capture.CaptureAnalysis;
import io.rdmasim.analysis.evidence.DecodedEvent;
import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.DiagnosisReport;
import io.rdmasim.analysis.evidence.EvidenceLadder;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.api.Time;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.Printable;
import io.rdmasim.formats.evidence.EvidenceFile;
import io.rdmasim.local.replay.EventQuery;
import io.rdmasim.sim.wire.Qpn;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Prints what {@code explain} and {@code events} make of a capture or a kernel's log. */
final class EvidenceOutput {
    private final EvidenceFile file;
    private final PrintWriter out;

    EvidenceOutput(Path path, PrintWriter out) {
        file = EvidenceFile.of(path);
        this.out = out;
    }

    void explain(boolean json, boolean all) throws IOException {
        Diagnosis diagnosis = file.diagnose(Rdmasim::warn);
        if (json) {
            out.println(Json.pretty(DiagnosisReport.json(diagnosis)));
        } else {
            DiagnosisReport.lines(diagnosis, all).forEach(this::print);
        }
    }

    void events(EventQuery query, boolean json) {
        select(query, event -> {
            if (json) {
                out.println(Json.line(event.json()));
            } else {
                print(event.plain());
            }
        });
    }

    void ladder(EventQuery query) {
        Arguments.refuseIf(!file.isCapture(), "--ladder", "needs a capture or a run; a kernel's log has no packets");
        select(query, new EvidenceLadder(this::print));
    }

    private void select(EventQuery query, Consumer<DecodedEvent> consumer) {
        Predicate<String> nodes = Glob.matcher(Objects.requireNonNullElse(query.node(), "*"));
        Predicate<String> types = Glob.matcher(Objects.requireNonNullElse(query.type(), "*"));
        long from = query.from() == null ? Long.MIN_VALUE : query.first() / Time.NANOSECOND;
        long until = query.until() == null ? Long.MAX_VALUE : query.last() / Time.NANOSECOND;
        Predicate<DecodedEvent> connections = ofConnection(query.connection()).and(ofQp(query.qp()));
        file.events(
                event -> {
                    Place place = event.place();
                    Arguments.refuseIf(
                            place.nanos() == Place.NO_TIME && (query.from() != null || query.until() != null),
                            "--from, --until",
                            place + " has no time");
                    if (place.nanos() >= from
                            && place.nanos() <= until
                            && types.test(event.type())
                            && connections.test(event)
                            && (nodes.test(place.node()) || (!event.peer().isEmpty() && nodes.test(event.peer())))) {
                        consumer.accept(event);
                    }
                },
                Rdmasim::warn);
    }

    private Predicate<DecodedEvent> ofConnection(@Nullable String name) {
        if (name == null) {
            return event -> true;
        }
        int slash = name.indexOf('/');
        String address = slash < 0 ? name : name.substring(0, slash);
        long qpn = slash < 0 ? 0 : qpn("--connection", name.substring(slash + 1));
        return having("--connection", name, end -> end.address().equals(address) && (slash < 0 || end.qpn() == qpn));
    }

    private Predicate<DecodedEvent> ofQp(@Nullable String number) {
        if (number == null) {
            return event -> true;
        }
        long qpn = qpn("--qp", number);
        return having("--qp", number, end -> end.qpn() == qpn);
    }

    /** Chooses connections in a pass of its own, because a packet may come before the one that shows whose it is. */
    private Predicate<DecodedEvent> having(String option, String value, Predicate<CaptureAnalysis.End> end) {
        Arguments.refuseIf(!file.isCapture(), option, "needs a capture or a run, and not a kernel's log");
        Set<Long> chosen = file.connections(end);
        Arguments.refuseIf(
                chosen.isEmpty(),
                option,
                "no connection in the capture has " + value + " as an end; 'explain --all' lists them");
        return event -> chosen.contains(event.connection());
    }

    private static long qpn(String option, String text) {
        return Arguments.setting(option, text).integer(1, Qpn.MULTICAST);
    }

    private void print(String line) {
        out.println(Printable.of(line));
    }
}
