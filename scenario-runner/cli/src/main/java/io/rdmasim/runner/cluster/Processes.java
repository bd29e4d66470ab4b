package io.rdmasim.runner.cluster;

import io.rdmasim.kafka.Deadline;
import java.time.Duration;
import java.util.List;

/** Ends processes: politely, and by force if that takes too long. */
final class Processes {
    private Processes() {}

    static void stop(List<ProcessHandle> processes, Duration grace) {
        processes.forEach(ProcessHandle::destroy);
        await(processes, grace);
        processes.forEach(ProcessHandle::destroyForcibly);
        await(processes, Duration.ofSeconds(5));
    }

    /** A process that has exited but was never reaped still counts as alive, though it has no command any more. */
    private static void await(List<ProcessHandle> processes, Duration limit) {
        Deadline deadline = new Deadline(limit);
        while (processes.stream()
                        .anyMatch(process ->
                                process.isAlive() && process.info().command().isPresent())
                && !deadline.hasPassed()) {
            Deadline.pause();
        }
    }
}
