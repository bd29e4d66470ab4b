package io.rdmasim.bus;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Watches, for one shard, whether its run has failed elsewhere or been deleted. No runner need be there to say so. */
final class RunGuard implements AutoCloseable {
    private static final Duration NOTES_INTERVAL = Duration.ofSeconds(1);
    private static final Duration TOPICS_INTERVAL = Duration.ofSeconds(10);

    /** Ends the shard for good. */
    static final class RunOver extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Bus bus;
    private final RunTopics topics;
    private final PartitionReader notes;
    private final RunStatus status = new RunStatus();
    private Deadline nextNotes = new Deadline(Duration.ZERO);
    private Deadline nextTopics = new Deadline(TOPICS_INTERVAL);
    private CompletableFuture<Boolean> exists = CompletableFuture.completedFuture(true);

    RunGuard(Bus bus, RunTopics topics) {
        this.bus = bus;
        this.topics = topics;
        if (!bus.topics().contains(topics.control().topic())) {
            throw new RunOver();
        }
        notes = new PartitionReader(bus, topics.status());
    }

    /** As it was before this holder. */
    RunStatus history() {
        return status.catchUp(notes);
    }

    /** It never blocks. */
    void check() {
        if (!nextNotes.hasPassed()) {
            return;
        }
        nextNotes = new Deadline(NOTES_INTERVAL);
        status.follow(notes, Duration.ZERO);
        if (status.failure() != null || !exists.getNow(true)) {
            throw new RunOver();
        }
        if (nextTopics.hasPassed()) {
            nextTopics = new Deadline(TOPICS_INTERVAL);
            exists = bus.admin()
                    .listTopics()
                    .names()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .handle((names, unreachable) ->
                            names == null || names.contains(topics.control().topic()));
        }
    }

    @Override
    public void close() {
        notes.close();
    }
}
