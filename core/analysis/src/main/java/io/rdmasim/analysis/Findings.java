package io.rdmasim.analysis;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Time;
import io.rdmasim.sim.host.cm.CmState;
import io.rdmasim.sim.observe.Clue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works findings out from the nodes' clues. Of the scenario it knows only the nodes' names. */
public final class Findings {
    /** Far above any round trip on an idle link. */
    private static final long STALL = 100 * MILLISECOND;
    /** What SDP needs to send data. */
    private static final int DATA_CREDITS = 3;

    private record Occurrence(String message, List<Clue> clues) {}

    /** Something that one node or adapter has numbered. */
    private record Key(long owner, long number) {}

    private final List<Clue> clues;
    private final IntFunction<String> names;

    private Findings(List<Clue> clues, IntFunction<String> names) {
        this.clues = clues.stream().sorted(Clue.TIMELINE).toList();
        this.names = names;
    }

    public static List<Finding> of(List<Clue> clues, IntFunction<String> nodeNames) {
        Findings findings = new Findings(clues, nodeNames);
        return Stream.of(Finding.Kind.values())
                .flatMap(kind -> findings.find(kind).stream())
                .toList();
    }

    private Optional<Finding> find(Finding.Kind kind) {
        List<Occurrence> found = (switch (kind) {
                    case CONNECT_ABANDONED -> abandonedConnects();
                    case RING_LAYOUT_MISMATCH -> ringMismatches();
                    case STALE_CONNECTION -> staleConnections();
                    case SRQ_STARVED -> starvedQueues();
                    case SDP_WRITER_STALLED -> stalledWriters();
                })
                .toList();
        return found.stream()
                .findFirst()
                .map(first -> new Finding(
                        kind,
                        found.size(),
                        first.message,
                        first.clues.stream()
                                .sorted(Clue.TIMELINE)
                                .map(this::evidence)
                                .toList()));
    }

    private Stream<Occurrence> abandonedConnects() {
        Map<Key, Clue> withdrawals = new HashMap<>();
        all(Clue.Kind.REQUEST_WITHDRAWN)
                .forEach(clue -> withdrawals.put(new Key(clue.value("guid"), clue.value("id")), clue));
        return all(Clue.Kind.ATTRIBUTES_REFUSED)
                .flatMap(refusal -> Stream.ofNullable(
                                withdrawals.remove(new Key(refusal.value("remote_guid"), refusal.value("remote_id"))))
                        .map(withdrawal -> new Occurrence(
                                text(
                                        "%s withdrew a request after %.3f s, %.3f s of it spent before its address was resolved. At %s the id was IDLE by the"
                                                + " time its queue pair was made, which gave EINVAL. Give the active side more time or stagger its connects;"
                                                + " the passive side should treat this as a cancelled connect.",
                                        name(withdrawal),
                                        Time.toSeconds(withdrawal.value("age_ps")),
                                        Time.toSeconds(withdrawal.value("address_wait_ps")),
                                        name(refusal)),
                                List.of(withdrawal, refusal))));
    }

    /** One for each host that has seen it. The two directions show on different hosts. */
    private Stream<Occurrence> ringMismatches() {
        List<Clue> shown = Stream.of(Clue.Kind.REQUEST_ALTERED, Clue.Kind.COMPLETION_ALTERED)
                .flatMap(kind -> all(kind).limit(1))
                .toList();
        return all(Clue.Kind.REQUEST_ALTERED, Clue.Kind.COMPLETION_ALTERED)
                .map(Clue::node)
                .distinct()
                .map(host -> new Occurrence(
                        shown.stream().map(this::alteration).collect(Collectors.joining(" "))
                                + text(
                                        " Library and driver disagree on the ring's layout by %d bytes. Use a library that matches the kernel.",
                                        Math.abs(shown.get(0).value("read_at")
                                                - shown.get(0).value("written_at"))),
                        shown));
    }

    private String alteration(Clue clue) {
        return clue.kind() == Clue.Kind.REQUEST_ALTERED
                ? text(
                        "On %s a request of opcode %d and %d bytes was posted, but the driver read opcode %d and %d bytes.",
                        name(clue),
                        clue.value("opcode"),
                        clue.value("length"),
                        clue.value("read_opcode"),
                        clue.value("read_length"))
                : text(
                        "On %s a completion with wr_id %d and status %d was written, but the library read wr_id %d and status %d.",
                        name(clue),
                        clue.value("wr_id"),
                        clue.value("status"),
                        clue.value("read_wr_id"),
                        clue.value("read_status"));
    }

    private Stream<Occurrence> staleConnections() {
        Map<Key, Clue> releases = new HashMap<>();
        all(Clue.Kind.QPN_RELEASED).forEach(clue -> releases.put(new Key(clue.node(), clue.value("old_id")), clue));
        return all(Clue.Kind.QPN_COLLISION).map(collision -> {
            Clue release = releases.get(new Key(collision.node(), collision.value("old_id")));
            return new Occurrence(
                    text(
                            "A peer used QPN 0x%x again while %s still had a connection to it in %s, and was refused with REJ 10. The old one was %s."
                                    + " Retry the connect, or finish the disconnect first.",
                            collision.value("qpn"),
                            name(collision),
                            List.of(CmState.values()).get((int) collision.value("old_state")),
                            release == null
                                    ? "never released"
                                    : text(
                                            "released %.3f ms later",
                                            Time.toSeconds(release.time() - collision.time()) * 1e3)),
                    Stream.concat(Stream.of(collision), Stream.ofNullable(release))
                            .toList());
        });
    }

    /** A queue that runs dry with most of its buffers still about is merely too small. */
    private Stream<Occurrence> starvedQueues() {
        Map<Key, List<Clue>> losses = new HashMap<>();
        Map<Key, Occurrence> starved = new LinkedHashMap<>();
        for (Clue clue : all(Clue.Kind.RECEIVES_LOST, Clue.Kind.SRQ_EMPTY).toList()) {
            Key srq = new Key(clue.node(), clue.value("srq"));
            List<Clue> seen = losses.computeIfAbsent(srq, unused -> new ArrayList<>());
            if (clue.kind() == Clue.Kind.RECEIVES_LOST) {
                seen.add(clue);
                continue;
            }
            long lost = seen.stream().mapToLong(loss -> loss.value("count")).sum();
            long size = clue.value("most_posted");
            if (2 * lost >= size) {
                starved.put(
                        srq,
                        new Occurrence(
                                text(
                                        "A shared receive queue on %s has %d of its %d buffers left, so senders get RNR NAKs. The rest were lost with %d queue"
                                                + " pairs that were destroyed undrained. Make the queue anew to recover; drain before destroying to fix it.",
                                        name(clue), size - lost, size, seen.size()),
                                Stream.concat(seen.stream(), Stream.of(clue)).toList()));
            }
        }
        return starved.values().stream();
    }

    private Stream<Occurrence> stalledWriters() {
        return all(Clue.Kind.WRITER_ASLEEP)
                .filter(clue -> clue.value("signalled") == 0
                        && clue.value("unsent") == 0
                        && clue.value("credits") >= DATA_CREDITS
                        && clue.value("idle_ps") >= STALL)
                .map(clue -> new Occurrence(
                        text(
                                "A writer on %s has slept with %d credits on a link that was idle for %.3f s. %d delivered but unsignalled sends hold %d"
                                        + " bytes, which leaves %d free, and no completion is due to wake it. Signal the last send, or wake it on any free space.",
                                name(clue),
                                clue.value("credits"),
                                Time.toSeconds(clue.value("idle_ps")),
                                clue.value("unsignalled"),
                                clue.value("held"),
                                clue.value("free")),
                        List.of(clue)));
    }

    private Stream<Clue> all(Clue.Kind... kinds) {
        return clues.stream().filter(clue -> List.of(kinds).contains(clue.kind()));
    }

    private Finding.Evidence evidence(Clue clue) {
        Map<String, Long> values = new LinkedHashMap<>();
        clue.kind().names().forEach(name -> values.put(name, clue.value(name)));
        return new Finding.Evidence(clue.time(), name(clue), clue.kind().name().toLowerCase(Locale.ROOT), values);
    }

    private String name(Clue clue) {
        return names.apply(clue.node());
    }

    private static String text(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
