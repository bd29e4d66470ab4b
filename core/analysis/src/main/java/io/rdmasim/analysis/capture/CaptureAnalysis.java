package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.DecodedEvent;
import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Words;
import java.util.EnumMap;
import java.util.HashSet;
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

    /** Steps back in time below this are the jitter of a capture from several queues. */
    private static final long JITTER_NANOS = 10_000_000;

    /** One end of a connection. Its QP number is -1 if the capture does not show it. */
    public record End(String address, int qpn) {}

    private final Diagnosis diagnosis = new Diagnosis();
    private final Copies copies = new Copies();
    private final Queries queries = new Queries(diagnosis);
    private final Connections connections = new Connections(diagnosis, this::finished);
    private final Map<Dissector.Skipped, Long> skipped = new EnumMap<>(Dissector.Skipped.class);
    private final CongestionSignals signals = new CongestionSignals(diagnosis);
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
            signals.cnp(place);
            emit(() -> DecodedPackets.of(cnp, place));
        } else if (content instanceof Dissector.PauseFrame pause) {
            Place place = new Place("packet", frames, nanos, pause.sender());
            signals.pause(pause, place);
            emit(() -> DecodedPackets.of(pause, place));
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
        signals.finish();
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
        signals.packet(packet);
        if (copies.isCopy(packet)) {
            copied++;
            if (packet.envelope().isMarked()) {
                emit(() -> DecodedPackets.of(packet, "the same packet again, with its mark", 0));
            }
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
}
