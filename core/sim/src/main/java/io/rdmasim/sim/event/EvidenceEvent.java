package io.rdmasim.sim.event;

/** Facts that one node saw, from which findings, invariants and the subnet manager's metrics are worked out once the run has ended. They draw no conclusion. A shard keeps each of them in its totals. */
public sealed interface EvidenceEvent extends Event {
    /** A ring gave its reader something else than its writer had put there. Each ring reports this once. */
    sealed interface RingAltered extends EvidenceEvent {
        long writtenAt();

        long readAt();

        /** How far apart, in bytes, writer and reader take the entry to be. */
        default long offset() {
            return Math.abs(readAt() - writtenAt());
        }
    }

    /** Work requests that no completion will return. */
    sealed interface RequestsLeaked extends EvidenceEvent {
        long count();
    }

    /** A sweep has come to a step. */
    sealed interface SweepStep extends EvidenceEvent {
        /** When the sweep began. */
        long since();
    }

    @Kind(
            name = "clue.request_withdrawn",
            meaning = "An id is destroyed while its REQ is unanswered. Both times count from when it began to"
                    + " resolve its address.")
    record RequestWithdrawn(long time, int node, long guid, int commId, long agePs, long addressWaitPs)
            implements EvidenceEvent {}

    @Kind(
            name = "clue.attributes_refused",
            meaning = "A server asks for the queue pair attributes of an id that has fallen back to IDLE, and"
                    + " is refused.")
    record AttributesRefused(long time, int node, long remoteGuid, int remoteId) implements EvidenceEvent {}

    @Kind(name = "clue.qpn_collision", meaning = "A REQ or a REP names a queue pair that an older id still holds.")
    record QpnCollision(
            long time,
            int node,
            long remoteGuid,
            int qpn,
            int oldId,
            @As(Unit.CODE) CmState oldState) implements EvidenceEvent {}

    @Kind(
            name = "clue.qpn_released",
            meaning = "The older id of a `clue.qpn_collision` releases the queue pair's number.")
    record QpnReleased(long time, int node, int oldId) implements EvidenceEvent {}

    @Kind(
            name = "clue.request_altered",
            meaning = "The request that the driver reads from a send ring is not the one that the library" + " wrote.")
    record RequestAltered(
            long time,
            int node,
            int qpn,
            long writtenAt,
            long readAt,
            int opcode,
            int length,
            int readOpcode,
            int readLength)
            implements RingAltered {}

    @Kind(
            name = "clue.completion_altered",
            meaning = "The completion that the library reads from a ring is not the one that the driver wrote.")
    record CompletionAltered(
            long time, int node, long writtenAt, long readAt, long wrId, int status, long readWrId, int readStatus)
            implements RingAltered {}

    @Kind(
            name = "clue.receives_lost",
            meaning = "A queue pair is destroyed while it holds `count` receives of a shared receive queue. No"
                    + " completion will return them.")
    record ReceivesLost(long time, int node, int srq, int qpn, long count) implements RequestsLeaked {}

    @Kind(
            name = "clue.srq_empty",
            meaning = "A message finds a shared receive queue empty. Only the first time after each"
                    + " `clue.receives_lost` is recorded.")
    record SrqEmpty(long time, int node, int srq, long mostPosted) implements EvidenceEvent {}

    @Kind(
            name = "collective.step",
            meaning = "A machine finishes a step of a collective job. `bus_bytes` divided by `took_ns` is its"
                    + " bus bandwidth.")
    record StepDone(
            long time,
            int node,
            int app,
            int step,
            @As(Unit.TIME) long took,
            long busBytes) implements EvidenceEvent {}

    @Kind(name = "clue.data_corrupt", meaning = "An app's check of received data fails for the first time.")
    record DataCorrupt(long time, int node, int app, long bytes) implements EvidenceEvent {}

    @Kind(
            name = "clue.not_simulated",
            meaning = "A real program uses a system call or another feature that is not simulated.")
    record NotSimulated(
            long time,
            int node,
            int app,
            String name,
            @As(Unit.TEXT) String text) implements EvidenceEvent {}

    @Kind(
            name = "clue.writer_asleep",
            recorded = Recorded.IN_TOTALS,
            meaning = "An SDP writer is waiting for room when its socket is closed or the run ends.")
    record WriterAsleep(
            long time,
            int node,
            long socket,
            long idlePs,
            long credits,
            long free,
            long held,
            long unsignalled,
            long signalled,
            long unsent)
            implements EvidenceEvent {}

    @Kind(
            name = "clue.requests_unflushed",
            recorded = Recorded.IN_TOTALS,
            meaning = "At the end of the run, a queue pair in ERR holds requests that were posted 1 s or more"
                    + " before, and has not flushed them.")
    record RequestsUnflushed(long time, int node, int qpn, long count) implements RequestsLeaked {}

    @Kind(
            name = "clue.id_kept",
            recorded = Recorded.IN_TOTALS,
            meaning = "At the end of the run, a process still holds an id whose final event came 10 s or more"
                    + " before.")
    record IdKept(long time, int node, @As(Unit.UNSIGNED) int localId, long deadPs) implements EvidenceEvent {}

    @Kind(
            name = "clue.dead_unnoticed",
            recorded = Recorded.IN_TOTALS,
            meaning = "At the end of the run, an app counts a connection as up, although its own kernel dropped"
                    + " it at `since_ns`.")
    record DeadUnnoticed(long time, int node, @As(Unit.TIME) long since) implements EvidenceEvent {}

    @Kind(
            name = "clue.link_lost",
            recorded = Recorded.IN_TOTALS,
            meaning = "An active link between switches goes down.")
    record LinkLost(long time, int node) implements EvidenceEvent {}

    @Kind(
            name = "clue.master_lost",
            recorded = Recorded.IN_TOTALS,
            meaning = "The master subnet manager stops or is cut off.")
    record MasterLost(long time, int node) implements EvidenceEvent {}

    @Kind(name = "clue.routed", recorded = Recorded.IN_TOTALS, meaning = "A sweep has written the forwarding tables.")
    record Routed(long time, int node, @As(Unit.TIME) long since) implements SweepStep {}

    @Kind(
            name = "clue.configured",
            recorded = Recorded.IN_TOTALS,
            meaning = "A sweep ends without an error. A subnet that starts configured has this event at time 0.")
    record Configured(long time, int node, @As(Unit.TIME) long since) implements SweepStep {}
}
