package io.rdmasim.analysis.explain;

import static io.rdmasim.sim.event.FaultEffect.GID_CHANGE;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.GidEntry;
import io.rdmasim.sim.event.VerbsEvent.CallRefused;
import io.rdmasim.sim.event.VerbsEvent.GidMoved;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Explains the calls that a machine's limits refused, and what followed from a change of its GID table. */
final class AdapterCauses {

    private final History history;
    private final NodeFaults faults;

    /** Filled on first use, because that scans the whole run. */
    private @Nullable List<GidMoved> allMoves;

    AdapterCauses(History history, NodeFaults faults) {
        this.history = history;
        this.faults = faults;
    }

    Cause of(CallRefused call) {
        String host = history.name(call);
        Cause reason = switch (call.lacks()) {
            case QP ->
                Cause.root(
                                "qp-limit",
                                "an adapter had no queue pair left",
                                () -> "%s had %s, which is its max_qp"
                                        .formatted(host, Words.counted(call.allowed(), "queue pair")))
                        .remedy(Remedy.MAX_QP);
            case LOCKED_MEMORY ->
                Cause.root(
                                "memlock",
                                "a process may not lock the memory that it registers",
                                () ->
                                        "with that region the process would have locked %s bytes, and its RLIMIT_MEMLOCK is %s"
                                                .formatted(Words.number(call.given()), Words.number(call.allowed())))
                        .remedy(Remedy.MEMLOCK);
            case GID -> ofEmptyIndex(call.node(), call.time()).orElse(Cause.UNKNOWN);
            case PEER_GID -> ofMissingPeerGid(call);
        };
        return reason.ledTo(
                call.type().name(),
                () -> "%s failed on %s at %s with %s"
                        .formatted(
                                switch (call.lacks()) {
                                    case QP -> "ibv_create_qp";
                                    case LOCKED_MEMORY -> "ibv_reg_mr";
                                    case GID -> "setting a path from GID index " + call.given();
                                    case PEER_GID -> "setting a path without the peer's GID";
                                },
                                host,
                                Quantities.at(call.time()),
                                call.lacks().errno()));
    }

    /** Explains why a node's GID table had no entry at an index that an app had used before, or had been given. */
    Optional<Cause> ofEmptyIndex(int node, long time) {
        return ofAbsence(node, time, time)
                .or(() -> faults.last(node, time, GID_CHANGE).map(fault -> {
                    List<GidMoved> moves = history.of(GidMoved.class, node, fault.time(), time);
                    Cause moved = faults.causeOf(fault)
                            .ledTo(
                                    "gid-moved",
                                    () -> "on %s, %s"
                                            .formatted(
                                                    history.name(node),
                                                    moves.stream()
                                                            .map(AdapterCauses::describe)
                                                            .collect(Collectors.joining(", and "))));
                    return moves.stream().anyMatch(move -> move.newIndex() < 0)
                            ? moved.remedy(
                                    "destroy the queue pairs and address handles that still refer to deleted entries")
                            : moved.remedy(Remedy.FIND_GID);
                }));
    }

    /** Explains a packet that was not sent because the GID entry of its path had been deleted. */
    Optional<Cause> ofDeletedSource(int node, long time) {
        return faults.last(node, time, GID_CHANGE)
                .map(fault -> faults.causeOf(fault)
                        .ledTo(
                                "gid-deleted",
                                () ->
                                        "its path still referred to an old entry of the GID table, and so had no source address")
                        .remedy("connect again after IBV_EVENT_GID_CHANGE"));
    }

    /** Returns the fault that kept a node without its IP addresses at some time in the interval. */
    Optional<Cause> ofAbsence(int node, long from, long until) {
        return faults.during(node, from, until, GID_CHANGE)
                .filter(fault -> faults.endOf(fault) > Math.max(from, fault.time()))
                .map(faults::causeOf);
    }

    /** An app that reads an empty entry gets zeros, and tells its peer those. The record does not show which app did. */
    private Cause ofMissingPeerGid(CallRefused call) {
        return allMoves().stream()
                .filter(move -> move.time() <= call.time() && move.node() != call.node())
                .reduce((earlier, later) -> later)
                .flatMap(move -> ofEmptyIndex(move.node(), call.time()))
                .map(moved -> moved.ledTo(
                                "zero-gid", () -> "its peer had read its own GID from an index that was empty")
                        .inferred())
                .orElseGet(() -> Cause.root(
                                "no-gid",
                                "an app gave a path on RoCE no GID",
                                () -> "RoCE has no LIDs, so every path needs the peer's GID")
                        .remedy("give the app on each side the index of its GID"));
    }

    private List<GidMoved> allMoves() {
        if (allMoves == null) {
            allMoves = history.all(GidMoved.class).toList();
        }
        return allMoves;
    }

    private static String describe(GidMoved move) {
        String entry = "the RoCE %s GID of index %s"
                .formatted(move.gidType() == GidEntry.Type.ROCE_V1 ? "v1" : "v2", move.oldIndex());
        return move.newIndex() < 0 ? entry + " found the table full" : entry + " moved to index " + move.newIndex();
    }
}
