package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent.Stage;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.observe.Recorder;

/** Where the time of an active id goes, from its address query until its owner has a working connection. */
final class SetUpTimes {
    private static final int STAGES = Stage.values().length;

    private final long[] spent = new long[STAGES];
    private Stage stage = Stage.ADDRESS_QUEUE;
    private long since;
    private long stoppedAt = Time.NEVER;

    SetUpTimes(long now) {
        since = now;
    }

    @SuppressWarnings("EnumOrdinal") // The private array is indexed by ordinal.
    void enter(Stage next, long now) {
        if (stoppedAt == Time.NEVER && next != stage) {
            spent[stage.ordinal()] += now - since;
            stage = next;
            since = now;
        }
    }

    /** Stops the clock. An owner may report that it gave up only some time after it has destroyed the id. */
    void stop(long now) {
        stoppedAt = Math.min(stoppedAt, now);
    }

    RdmaCmEvent.TimedOut timedOut(Recorder recorder, Side side) {
        stop(recorder.now());
        RdmaCmEvent.Spent all = new RdmaCmEvent.Spent(
                in(Stage.ADDRESS_QUEUE),
                in(Stage.ADDRESS),
                in(Stage.OWNER),
                in(Stage.ROUTE),
                in(Stage.REPLY),
                in(Stage.DATA));
        return new RdmaCmEvent.TimedOut(recorder.now(), recorder.node(), stage, since, all, side);
    }

    @SuppressWarnings("EnumOrdinal") // The private array is indexed by ordinal.
    private long in(Stage one) {
        return spent[one.ordinal()] + (one == stage ? stoppedAt - since : 0);
    }
}
