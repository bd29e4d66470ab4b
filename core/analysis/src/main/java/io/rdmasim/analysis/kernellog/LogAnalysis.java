package io.rdmasim.analysis.kernellog;

import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.evidence.DecodedEvent;
import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Words;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Diagnoses a kernel's log or trace from its lines, which it does not keep. Each machine in the file is read apart. */
public final class LogAnalysis implements Consumer<LogLine> {
    private static final int MAX_MACHINES = 10_000;

    /** One recording of one machine. */
    private final class Recording {
        private final List<DriverLog> drivers = List.of(
                new CmTracepoints(diagnosis),
                new CmFunctions(diagnosis),
                new RxeFunctions(diagnosis),
                new IpoibMessages(diagnosis),
                new NvmeMessages(diagnosis),
                new SdpMessages(diagnosis));
        private final Set<DriverLog> heard = new LinkedHashSet<>();

        boolean read(LogLine line) {
            for (DriverLog driver : drivers) {
                String meaning = driver.read(line);
                if (meaning != null) {
                    heard.add(driver);
                    if (listener != null) {
                        listener.accept(new DecodedEvent(
                                line.place(),
                                line.name().isEmpty() ? driver.name() : line.name(),
                                "",
                                "",
                                line.text().isEmpty()
                                        ? Map.of()
                                        : Map.of(line.form() == LogLine.Form.FUNCTION ? "caller" : "text", line.text()),
                                meaning,
                                0));
                    }
                    return true;
                }
            }
            return false;
        }

        void finish() {
            heard.forEach(DriverLog::finish);
        }
    }

    private final Diagnosis diagnosis = new Diagnosis();
    private final Map<String, Recording> recordings = new LinkedHashMap<>();
    private @Nullable Consumer<DecodedEvent> listener;
    private long lines;
    private long understood;
    private boolean timed;

    /** Has each line of a known driver passed on as an event. */
    public void onEvent(Consumer<DecodedEvent> consumer) {
        listener = consumer;
    }

    @Override
    public void accept(LogLine line) {
        if (line.form() != LogLine.Form.MESSAGE || !line.text().isEmpty()) {
            lines++;
        }
        if (line.form() == LogLine.Form.HEADING) {
            finishRecordings();
        } else if (recordings
                .computeIfAbsent(line.place().node(), node -> new Recording())
                .read(line)) {
            understood++;
            timed |= line.place().nanos() != Place.NO_TIME;
        }
        if (recordings.size() > MAX_MACHINES) {
            requireNonNull(recordings.remove(recordings.keySet().iterator().next()))
                    .finish();
        }
    }

    /** Tells whether no line so far was from a driver that is known. */
    public boolean isEmpty() {
        return understood == 0;
    }

    public Diagnosis finish() {
        finishRecordings();
        diagnosis.shown("%s of ib_cm, rdma_cm, rxe, IPoIB, NVMe or SDP, and %s that were passed over"
                .formatted(Words.counted(understood, "line"), Words.number(lines - understood)));
        if (!timed) {
            diagnosis.notShown("when anything happened, or how long it took: its lines have no times that can be read");
        }
        return diagnosis;
    }

    private void finishRecordings() {
        recordings.values().forEach(Recording::finish);
        recordings.clear();
    }
}
