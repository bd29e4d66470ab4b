package io.rdmasim.analysis.capture;

import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.evidence.DecodedEvent;
import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Words;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Diagnoses a capture from its frames, which it takes in the order of the file and does not keep. */
public final class CaptureAnalysis implements Consumer<CapturedFrame> {
    /** Enough for every header of a REQ, over IPv6 with two VLAN tags or over InfiniBand with a GRH. */
    private static final int ENOUGH_SNAP_LENGTH = 256;

    private static final int MAX_SIGNAL_SENDERS = 1000;

    /** Steps back in time below this are the jitter of a capture from several queues. */
    private static final long JITTER_NANOS = 10_000_000;

    /** One end of a connection. Its QP number is -1 if the capture does not show it. */
    public record End(String address, int qpn) {}

    /** The pause frames or congestion notifications of one sender. */
    private record Signals(Problem problem, Place first, long count, long lastNanos) {}

    private final Diagnosis diagnosis = new Diagnosis();
    private final Copies copies = new Copies();
    private final Queries queries = new Queries(diagnosis);
    private final Connections connections = new Connections(diagnosis, this::finished);
    private final Map<Dissector.Skipped, Long> skipped = new EnumMap<>(Dissector.Skipped.class);
    private final Map<String, Signals> signals = new LinkedHashMap<>();
    private final Set<Long> chosen = new HashSet<>();
    private @Nullable Consumer<DecodedEvent> listener;
    private @Nullable Predicate<End> wanted;
    private long frames;
    private long packets;
    private long copied;
    private long cut;
    private long startNanos;
    private long endNanos;
    private boolean disordered;
    private int unknownLinkType;

    /** Has each RDMA packet passed on as an event. */
    public void onEvent(Consumer<DecodedEvent> consumer) {
        listener = consumer;
    }

    /**
     * Asks for the connections that have a certain end. The set that is returned is complete after {@link #finish}, and
     * holds values of {@link DecodedEvent#connection}.
     */
    public Set<Long> choose(Predicate<End> end) {
        wanted = end;
        return chosen;
    }

    @Override
    public void accept(CapturedFrame frame) {
        if (++frames == 1) {
            startNanos = frame.nanos();
        }
        long nanos = frame.nanos() - startNanos;
        disordered |= nanos < endNanos - JITTER_NANOS;
        endNanos = Math.max(endNanos, nanos);
        Dissector.Content content = Dissector.dissect(frame, frames, nanos);
        if (content instanceof Dissector.Rdma rdma) {
            follow(rdma.packet());
        } else if (content instanceof Dissector.Cnp cnp) {
            packets++;
            Place place =
                    new Place("packet", frames, nanos, cnp.envelope().source().toString());
            count(Problem.CONGESTION, place);
            emit(() -> new DecodedEvent(
                    place,
                    "cnp",
                    cnp.envelope().destination().toString(),
                    "CNP",
                    Map.of("dest_qp", Words.hex(cnp.destQp())),
                    "",
                    0));
        } else if (content instanceof Dissector.PauseFrame pause) {
            Place place = new Place("packet", frames, nanos, pause.sender());
            if (!pause.resumes()) {
                count(Problem.PAUSED, place);
            }
            emit(() -> new DecodedEvent(
                    place,
                    pause.resumes() ? "pfc.resume" : "pfc.pause",
                    "neighbour",
                    pause.resumes() ? "RESUME" : "PAUSE",
                    Map.of(),
                    "",
                    0));
        } else if (content instanceof Dissector.Skipped why) {
            skipped.merge(why, 1L, Long::sum);
            if (why == Dissector.Skipped.UNKNOWN_LINK_TYPE) {
                unknownLinkType = frame.linkType();
            }
        }
    }

    /** Says why the capture is of no use, if it has no RDMA packet and no pause frame. */
    public Optional<String> obstacle() {
        if (packets > 0 || !signals.isEmpty()) {
            return Optional.empty();
        }
        if (skipped.containsKey(Dissector.Skipped.UNKNOWN_LINK_TYPE)) {
            return Optional.of("its link type, %s, is none of Ethernet, Linux cooked, raw IP, ERF and InfiniBand"
                    .formatted(unknownLinkType));
        }
        if (skipped.containsKey(Dissector.Skipped.CUT_SHORT)) {
            return Optional.of("its packets are cut off before the end of the BTH; capture with a snap length of "
                    + ENOUGH_SNAP_LENGTH + " or more");
        }
        return Optional.of(
                "it has %s, and no RoCE or InfiniBand packet that can be read; an adapter's RDMA traffic bypasses its network interface, so capture on the RDMA device or a mirror port"
                        .formatted(Words.counted(frames, "frame")));
    }

    public Diagnosis finish() {
        diagnosis.shown("%s over %s, of which %s RDMA"
                .formatted(
                        Words.counted(frames, "packet"),
                        Words.span(endNanos),
                        packets == frames ? "all are" : Words.number(packets) + " are"));
        if (copied > 0) {
            diagnosis.shown(Words.counted(copied, "packet")
                    + " that seem to have been captured twice; the copies are left out");
        }
        connections.finish(endNanos);
        queries.finish(endNanos);
        signals.values().forEach(this::report);
        long unreadable = cut + skipped.getOrDefault(Dissector.Skipped.CUT_SHORT, 0L);
        if (unreadable > 0) {
            diagnosis.notShown(
                    "what %s said, whose headers the snap length cut off, so failures may be hidden; %s bytes are enough"
                            .formatted(Words.counted(unreadable, "packet"), ENOUGH_SNAP_LENGTH));
        }
        Stream.of(Dissector.Skipped.UNKNOWN_OPCODE, Dissector.Skipped.UNKNOWN_LINK_TYPE)
                .filter(skipped::containsKey)
                .forEach(why -> diagnosis.notShown("what is in %s with an %s"
                        .formatted(
                                Words.counted(skipped.getOrDefault(why, 0L), "packet"),
                                why.name().toLowerCase(Locale.ROOT).replace('_', ' '))));
        if (disordered) {
            diagnosis.notShown(
                    "reliable times: its packets are not in the order of their timestamps, which reordercap puts right");
        }
        diagnosis.notShown(
                "errors that send no packet, such as a bad L_Key, a CQ overrun or a flush; the programs' completions show those");
        return diagnosis;
    }

    private void follow(RdmaPacket packet) {
        packets++;
        if (copies.isCopy(packet)) {
            copied++;
            return;
        }
        if (packet.isCut()) {
            cut++;
        }
        Management mad = packet.mad();
        Connections.Match match = mad == null || mad.isOfConnection()
                ? connections.accept(packet)
                : new Connections.Match(null, queries.accept(packet, mad));
        Connection connection = match.connection();
        emit(() -> DecodedPackets.of(packet, match.remark(), connection == null ? 0 : connection.firstPacket()));
    }

    private void emit(Supplier<DecodedEvent> event) {
        if (listener != null) {
            listener.accept(event.get());
        }
    }

    private void finished(Connection connection) {
        if (wanted != null
                && Stream.of(connection.active, connection.passive)
                        .map(side -> new End(side.address.toString(), side.qpn))
                        .anyMatch(wanted)) {
            chosen.addAll(connection.identities());
        }
    }

    private void count(Problem problem, Place place) {
        signals.merge(
                place.node(),
                new Signals(problem, place, 1, place.nanos()),
                (old, one) -> new Signals(problem, old.first, old.count + 1, one.lastNanos));
        if (signals.size() > MAX_SIGNAL_SENDERS) {
            report(requireNonNull(signals.remove(signals.keySet().iterator().next())));
        }
    }

    private void report(Signals sent) {
        boolean pause = sent.problem == Problem.PAUSED;
        diagnosis.add(new Occurrence(sent.problem, sent.first)
                .shown("%s sent %s over %s"
                        .formatted(
                                sent.first.node(),
                                Words.counted(sent.count, pause ? "pause frame" : "CNP"),
                                Words.span(sent.lastNanos - sent.first.nanos())))
                .notShown(
                        pause
                                ? "whether the congestion began at that port or further on"
                                : "which switch marked the packets"));
    }
}
