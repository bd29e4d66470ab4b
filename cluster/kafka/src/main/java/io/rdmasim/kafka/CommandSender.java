package io.rdmasim.kafka;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.proto.Amendment;
import io.rdmasim.proto.LiveCommand;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.runtime.recorded.MessageReader;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.recorded.RunStatus;
import io.rdmasim.runtime.rounds.Injection;
import io.rdmasim.runtime.rounds.Parties;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.UUID;

/** Sends live commands to a run. They go into the hub's inbox, so the log records their position among the rounds. */
public final class CommandSender {

    private static final Duration ANSWER = Duration.ofSeconds(10);

    /** How long to wait for a stop. It allows a dead service's shards to move, and their new holders to report. */
    private static final Duration TO_STOP = Duration.ofSeconds(20);

    private final Bus bus;
    private final RunTopics topics;
    private final RecordedRun run;

    /** Opens a run for commands. Throws if the run has ended. */
    public CommandSender(Bus bus, String runId) {
        this.bus = bus;
        topics = bus.topicsOf(runId);
        run = bus.openRun(runId);
        if (!run.state().equals("running")) {
            throw new BadInputException(runId, "the run has " + run.state());
        }
    }

    public void setPaused(boolean paused) {
        String unused = send(LiveCommand.newBuilder().setPaused(paused));
    }

    /** Sets the pace in simulated seconds per second. 0 means no limit. */
    public void setPace(double pace) {
        if (!(pace >= 0 && Double.isFinite(pace))) {
            throw new BadInputException("pace", "must be above 0, or 0 for no limit");
        }
        String unused = send(LiveCommand.newBuilder().setPace(pace));
    }

    /**
     * Ends the run at its current time, as if that were its duration. Every shard must take part, so the run is marked
     * as failed if a shard has no holder. Returns when the run has ended, or after a timeout if its shards are alive
     * but slow.
     */
    public void stop() {
        int shards = run.map().count();
        try (PartitionReader notes = new PartitionReader(bus, topics, topics.status())) {
            RunStatus status = new RunStatus().catchUp(notes);
            long before = status.noteCount();
            String unused = send(LiveCommand.newBuilder().setStop(true));
            for (Deadline deadline = new Deadline(TO_STOP); !deadline.hasPassed(); ) {
                status.follow(notes, PartitionReader.POLL);
                if (status.failure() != null || status.done().size() == shards) {
                    return;
                }
            }
            status.silentAfter(before, shards)
                    .ifPresent(shard -> topics.fail(bus, "it was stopped while shard " + shard + " had no holder"));
        }
    }

    /**
     * Injects a fault and returns its start time. The result is empty if the run has not accepted the fault yet, as
     * when it is paused.
     */
    public OptionalLong inject(String yaml) {
        RunStatus status = run.status();
        // A paused run would give this refusal only when it goes on.
        long end = run.file().scenario().duration();
        if (run.file().fault(yaml, 0).at() >= end - status.simulated()) {
            throw new BadInputException(run.id(), "fault: " + Injection.tooLate(end));
        }
        String id = send(LiveCommand.newBuilder().setFault(yaml));
        try (MessageReader control = new MessageReader(new KafkaRunLog(bus, topics), Partition.CONTROL)) {
            for (Deadline deadline = new Deadline(status.isPaused() ? Duration.ZERO : ANSWER);
                    !deadline.hasPassed(); ) {
                MessageReader.Envelope next = control.poll(PartitionReader.POLL);
                if (next != null && next.key().getDestination() == Parties.AMENDMENTS) {
                    Amendment answer = control.parse(next, Amendment.parser());
                    if (answer.getCommandId().equals(id)) {
                        return OptionalLong.of(startOf(answer));
                    }
                } else if (next != null && next.key().getSource() == Parties.HUB) {
                    throw new BadInputException(run.id(), "the run finished before it could take the fault");
                }
            }
        }
        return OptionalLong.empty();
    }

    private long startOf(Amendment answer) {
        if (answer.hasRefusal()) {
            throw new BadInputException(run.id(), answer.getRefusal());
        }
        return run.file().fault(answer.getFault(), 0).at();
    }

    private String send(LiveCommand.Builder command) {
        String id = UUID.randomUUID().toString();
        try (Publisher publisher = new Publisher(bus)) {
            publisher.send(
                    topics.inbox(Parties.HUB),
                    RecordType.COMMAND,
                    RecordKey.newBuilder().setSource(Parties.REMOTE).build().toByteArray(),
                    command.setId(id).build().toByteArray());
            publisher.flush();
        }
        return id;
    }
}
