package io.rdmasim.runner.cluster;

import io.rdmasim.kafka.Deadline;
import java.time.Duration;
import java.util.List;

/** Ends processes with SIGTERM, and with SIGKILL if that takes too long. */
final class Processes {
    private Processes() {}

    static void stop(List<ProcessHandle> processes, Duration grace) {
        processes.forEach(ProcessHandle::destroy);
        await(processes, grace);
        processes.forEach(ProcessHandle::destroyForcibly);
        await(processes, Duration.ofSeconds(5));
    }

    /** Waits for processes to exit. Java reports a zombie as alive, so a process without a command counts as exited. */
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
