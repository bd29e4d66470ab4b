package io.rdmasim.analysis.capture;

import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.wire.Syndrome;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sums up what a capture shows of flow control and congestion: pause frames, ECN marks and CNPs. */
final class CongestionSignals {
    private static final int MAX_SENDERS = 1000;

    /** A pause that lasts this long is a storm, as no congestion takes so long to drain. */
    private static final long STORM_NANOS = 100_000_000;

    /** The longest pause lasts 3.4 ms at 10 Gb/s, so after a longer gap between two frames it has run out. */
    private static final long RENEWAL_NANOS = 3_400_000;

    private record Key(Problem problem, String sender) {}

    /** The signals of one kind from one sender. */
    private static final class Signals {
        final Problem problem;
        final Place first;
        long count;
        long lastNanos;
        int priorities;

        // These follow the pauses, by priority.
        final @Nullable Place[] pausedAt = new Place[TrafficClass.PRIORITIES];
        final long[] renewedNanos = new long[TrafficClass.PRIORITIES];

        @Nullable
        Place longestAt;

        long longestNanos;

        Signals(Problem problem, Place first) {
            this.problem = problem;
            this.first = first;
        }
    }

    private final Diagnosis diagnosis;
    private final Map<Key, Signals> signals = new LinkedHashMap<>();

    /** The first sequence NAK in each priority. */
    private final Map<Integer, RdmaPacket> losses = new TreeMap<>();

    private int pausedPriorities;

    CongestionSignals(Diagnosis diagnosis) {
        this.diagnosis = diagnosis;
    }

    boolean isEmpty() {
        return signals.isEmpty();
    }

    void cnp(Place place) {
        count(Problem.CONGESTION, place);
    }

    void packet(RdmaPacket packet) {
        if (packet.envelope().isMarked()) {
            count(Problem.MARKED, packet.place());
        }
        if (packet.syndrome() == Syndrome.NAK_SEQUENCE) {
            losses.putIfAbsent(TrafficClass.priority(packet.envelope().trafficClass()), packet);
        }
    }

    void pause(Dissector.PauseFrame frame, Place place) {
        Signals sent =
                frame.paused() == 0 ? signals.get(new Key(Problem.PAUSED, place.node())) : count(Problem.PAUSED, place);
        if (sent == null) {
            return;
        }
        sent.priorities |= frame.paused();
        pausedPriorities |= frame.paused();
        TrafficClass.prioritiesIn(frame.resumed()).forEach(priority -> sent.pausedAt[priority] = null);
        TrafficClass.prioritiesIn(frame.paused()).forEach(priority -> {
            Place began = sent.pausedAt[priority];
            if (began == null || place.nanos() - sent.renewedNanos[priority] > RENEWAL_NANOS) {
                sent.pausedAt[priority] = place;
            } else if (place.nanos() - began.nanos() > sent.longestNanos) {
                sent.longestAt = began;
                sent.longestNanos = place.nanos() - began.nanos();
            }
            sent.renewedNanos[priority] = place.nanos();
        });
    }

    void finish() {
        signals.values().forEach(this::report);
        losses.forEach((priority, nak) -> {
            if (pausedPriorities != 0 && (pausedPriorities >> priority & 1) == 0) {
                diagnosis.add(new Occurrence(Problem.LOSSY_CLASS, nak.place())
                        .shown("%s reported a missing packet with DSCP %s, and pause frames came only for %s"
                                .formatted(
                                        nak.source(),
                                        TrafficClass.dscp(nak.envelope().trafficClass()),
                                        describe(pausedPriorities)))
                        .inferred("by the usual map that DSCP is priority %s, which PFC may not protect"
                                .formatted(priority))
                        .notShown("how the switches map DSCPs to priorities"));
            }
        });
    }

    private Signals count(Problem problem, Place place) {
        Signals sent = signals.computeIfAbsent(new Key(problem, place.node()), unused -> new Signals(problem, place));
        sent.count++;
        sent.lastNanos = place.nanos();
        if (signals.size() > MAX_SENDERS) {
            report(requireNonNull(signals.remove(signals.keySet().iterator().next())));
        }
        return sent;
    }

    private void report(Signals sent) {
        String sender = sent.first.node();
        String span = Words.span(sent.lastNanos - sent.first.nanos());
        Occurrence occurrence = new Occurrence(sent.problem, sent.first);
        if (sent.problem == Problem.MARKED) {
            occurrence
                    .shown("%s of %s had ECN's mark of congestion, over %s"
                            .formatted(Words.counted(sent.count, "packet"), sender, span))
                    .notShown("which switch marked them");
        } else if (sent.problem == Problem.CONGESTION) {
            occurrence
                    .shown("%s sent %s over %s".formatted(sender, Words.counted(sent.count, "CNP"), span))
                    .notShown("which switch marked the packets");
        } else if (sent.longestNanos < STORM_NANOS) {
            occurrence
                    .shown("%s sent %s for %s over %s"
                            .formatted(
                                    sender, Words.counted(sent.count, "pause frame"), describe(sent.priorities), span))
                    .notShown("whether the congestion began at that port or further on");
        } else {
            occurrence = new Occurrence(Problem.PAUSE_STORM, requireNonNull(sent.longestAt))
                    .waited(sent.longestNanos)
                    .shown("%s sent %s for %s, and let no packet through for %s"
                            .formatted(
                                    sender,
                                    Words.counted(sent.count, "pause frame"),
                                    describe(sent.priorities),
                                    Words.span(sent.longestNanos)))
                    .notShown(
                            "whether that port is at fault, or passes on the pauses of another; an adapter passes on none");
        }
        diagnosis.add(occurrence);
    }

    private static String describe(int priorities) {
        return (Integer.bitCount(priorities) == 1 ? "priority " : "priorities ") + TrafficClass.describe(priorities);
    }
}
