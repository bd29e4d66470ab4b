package io.rdmasim.kafka;

import io.rdmasim.runtime.recorded.RunStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * Notices a shard whose heartbeats have stopped, so that a watcher learns the cause long before the run fails. It goes by
 * the watcher's clock, and so never decides anything.
 */
final class ShardSilence {
    private static final Duration NOTICED_AFTER =
            Stalls.HEARTBEAT.multipliedBy(2).plusSeconds(1);
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

    /** How many notes had been read at one look, and when that look is old enough to judge by. */
    private record Look(long notes, Deadline due) {}

    private final Bus bus;
    private final List<Role> roles;
    private final Deque<Look> looks = new ArrayDeque<>();
    private Deadline nextLook = new Deadline(Duration.ZERO);
    private Optional<String> cause = Optional.empty();

    /** {@code roles} has the role of each shard. */
    ShardSilence(Bus bus, List<Role> roles) {
        this.bus = bus;
        this.roles = roles;
    }

    Optional<String> cause(RunStatus status) {
        if (nextLook.hasPassed()) {
            looks.addLast(new Look(status.noteCount(), new Deadline(NOTICED_AFTER)));
            while (!looks.isEmpty() && looks.getFirst().due.hasPassed()) {
                cause = status.silentAfter(looks.removeFirst().notes, roles.size())
                        .map(this::describe);
            }
            nextLook = new Deadline(BETWEEN_LOOKS);
        }
        return cause;
    }

    private String describe(int shard) {
        Role role = roles.get(shard);
        return "the %s of shard %s has been silent for over %s s".formatted(role, shard, NOTICED_AFTER.toSeconds())
                + WorkBoard.absence(bus, role)
                        .map(absence -> ", and " + absence)
                        .orElse("");
    }
}
