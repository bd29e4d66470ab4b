package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent.Stage;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.host.verbs.WorkQueues;
import io.rdmasim.sim.observe.Recorder;

/** Where the time of an active id goes, from its address query until its owner has a working connection. */
final class SetUpTimes {
    private static final int STAGES = Stage.values().length;

    private final long[] spent = new long[STAGES];
    private final RdmaId id;
    private final long askedAt;
    private Stage stage = Stage.ADDRESS_QUEUE;
    private long since;
    private long stoppedAt = Time.NEVER;

    SetUpTimes(RdmaId id) {
        this.id = id;
        askedAt = id.recorder().now();
        since = askedAt;
    }

    @SuppressWarnings("EnumOrdinal") // The private array is indexed by ordinal.
    void enter(Stage next) {
        if (stoppedAt == Time.NEVER && next != stage) {
            long now = id.recorder().now();
            spent[stage.ordinal()] += now - since;
            stage = next;
            since = now;
        }
    }

    /** Stops the clock. An owner may report that it gave up only some time after it has destroyed the id. */
    void stop() {
        stoppedAt = Math.min(stoppedAt, id.recorder().now());
    }

    void recordIfSlow() {
        Recorder recorder = id.recorder();
        if (hasTakenLong()) {
            recorder.emit(new RdmaCmEvent.Slow(recorder.now(), recorder.node(), total(), id.side()));
        }
    }

    void recordIfWaiting(int app, WaitEvent.Step step) {
        Recorder recorder = id.recorder();
        if (hasTakenLong()) {
            recorder.emit(new WaitEvent.Id(recorder.now(), recorder.node(), app, step, id.side()));
        }
    }

    void recordTimeout() {
        Recorder recorder = id.recorder();
        recorder.emit(new RdmaCmEvent.TimedOut(recorder.now(), recorder.node(), stage, since, total(), id.side()));
    }

    /** Records that the owner has destroyed the id before its REQ was answered. */
    void recordWithdrawal() {
        Recorder recorder = id.recorder();
        recorder.emit(new EvidenceEvent.RequestWithdrawn(
                recorder.now(),
                recorder.node(),
                id.device.adapter.guid(),
                id.localId(),
                recorder.now() - askedAt,
                in(Stage.ADDRESS_QUEUE) + in(Stage.ADDRESS)));
    }

    private boolean hasTakenLong() {
        return id.recorder().now() - askedAt >= WorkQueues.STALL;
    }

    private RdmaCmEvent.Spent total() {
        stop();
        return new RdmaCmEvent.Spent(
                in(Stage.ADDRESS_QUEUE),
                in(Stage.ADDRESS),
                in(Stage.OWNER),
                in(Stage.ROUTE),
                in(Stage.REPLY),
                in(Stage.DATA));
    }

    @SuppressWarnings("EnumOrdinal") // The private array is indexed by ordinal.
    private long in(Stage one) {
        return spent[one.ordinal()] + (one == stage ? stoppedAt - since : 0);
    }
}
