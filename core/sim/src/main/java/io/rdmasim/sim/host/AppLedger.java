package io.rdmasim.sim.host;

import io.rdmasim.api.Activity;
import io.rdmasim.api.AppReport;
import io.rdmasim.api.CmId;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.StreamSocket;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.host.rdmacm.RdmaId;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.WorkQueues;
import io.rdmasim.sim.observe.AppTally;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Meter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.observe.Tally;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Records the results of one app on one host. It is not part of the simulated state, so it survives restarts and
 * crashes.
 */
final class AppLedger implements AppReport {

    private final Hca adapter;
    private final Recorder recorder;
    private final int appIndex;
    private final AppTally tally;
    private final List<Slot> slots = new ArrayList<>();
    private final Meter meter;
    private final Activities activities;
    private final ProgramConnections programConnections = new ProgramConnections(this);
    private final String name;
    private boolean corrupt;

    /** When the app last finished an operation, or else started. */
    private long lastDone;

    AppLedger(Hca adapter, String name, int appIndex) {
        this.adapter = adapter;
        this.appIndex = appIndex;
        this.name = name;
        recorder = adapter.recorder();
        tally = recorder.observer().tally().app(name);
        meter = new Meter(recorder, appIndex, WorkQueues.STALL);
        activities = new Activities(meter);
    }

    @Override
    public Slot wantConnection(int index) {
        while (slots.size() <= index) {
            slots.add(new Slot(slots.size()));
            recorder.count(Counter.CONNECTIONS_WANTED);
        }
        return slots.get(index);
    }

    @Override
    public Activity beginJob() {
        return activities.begin(true);
    }

    @Override
    public Activity beginLoop() {
        return activities.begin(false);
    }

    @Override
    public void operation(long startedAt, long bytes) {
        tally.operation(startedAt, adapter.now(), bytes);
        meter.succeeded(startedAt, bytes);
        lastDone = adapter.now();
    }

    @Override
    public void checked(long bytes, boolean intact) {
        if (intact) {
            tally.verifiedBytes += bytes;
        } else {
            tally.corrupt++;
            if (!corrupt) {
                corrupt = true;
                recorder.emit(new EvidenceEvent.DataCorrupt(recorder.now(), recorder.node(), appIndex, bytes));
            }
            recorder.emit(new AppEvent.Corrupt(recorder.now(), recorder.node(), appIndex, bytes));
        }
    }

    @Override
    public void error() {
        tally.errors++;
        recorder.emit(new AppEvent.ErrorCounted(recorder.now(), recorder.node(), appIndex));
    }

    @Override
    public void error(Ending why, CmId id) {
        gaveUp(why, recorderOf(id), sideOf(id));
    }

    @Override
    public void error(Ending why, QueuePair qp) {
        gaveUp(why, ((Qp) qp).adapter().recorder(), ((Qp) qp).side());
    }

    @Override
    public void error(Ending why, StreamSocket socket) {
        error(why, ((SocketLayer.Connection) socket).id());
    }

    @Override
    public void callFailed(RdmaException refusal) {
        recorder.emit(new AppEvent.CallFailed(
                recorder.now(), recorder.node(), appIndex, refusal.errno(), String.valueOf(refusal.getMessage())));
    }

    int appIndex() {
        return appIndex;
    }

    Meter meter() {
        return meter;
    }

    void print(String line) {
        recorder.emit(new AppEvent.Print(recorder.now(), recorder.node(), appIndex, line));
    }

    ProgramConnections programConnections() {
        return programConnections;
    }

    void processStarted() {
        activities.processStarted();
        lastDone = adapter.now();
    }

    void processExited() {
        activities.processExited();
        programConnections.programEnded(false);
        slots.stream().filter(slot -> slot.id != null).forEach(slot -> slot.ended(Ending.PROCESS_EXIT));
    }

    /**
     * Adds the state of the app's connections and work at time {@code end} to the totals. The kernel's ids decide which
     * connections are up, whatever the app has reported. A connection's health also depends on its peer, so this method
     * only collects the established ends, to be judged together with those of the other hosts.
     */
    void report(long end, Tally totals, @Nullable AppProcess process) {
        Map<CmId, Slot> claimed = new LinkedHashMap<>();
        for (Slot slot : slots) {
            if (slot.id != null) {
                claimed.put(slot.id, slot);
            } else if (slot.wanted) {
                countUnrecovered(totals, end - slot.downSince);
            }
        }
        for (RdmaId id : process == null ? List.<RdmaId>of() : process.ids()) {
            Slot slot = claimed.get(id);
            ConnectionEnd live = id.liveEnd(end, slot != null, slot != null && !slot.everLost);
            if (live != null) {
                totals.ends().add(live);
                claimed.remove(id);
            }
        }
        claimed.forEach((id, slot) -> {
            if (id instanceof RdmaId dead && dead.isForConnection()) {
                countUnrecovered(totals, end - dead.side().heard());
                totals.evidence()
                        .add(new EvidenceEvent.DeadUnnoticed(
                                end, recorder.node(), dead.side().heard()));
            } else if (!slot.everLost) {
                totals.add(Counter.CONNECTIONS_NEVER_LOST.metric(), 1);
            }
        });
        activities.report(end, process == null ? LongStream.empty() : process.stalls(end), totals.app(name));
    }

    private void gaveUp(Ending why, Recorder at, Side side) {
        at.emit(new AppEvent.GaveUp(at.now(), at.node(), appIndex, why, side));
        error();
    }

    /** Records the work that is unfinished at the end of the run, and tells whether there is any. */
    boolean recordUnfinished(boolean running) {
        activities.runEnds();
        long[] idle = activities.unfinished(adapter.now(), lastDone).toArray();
        for (long since : idle) {
            recorder.emit(new WaitEvent.Work(recorder.now(), recorder.node(), appIndex, name, running, since));
        }
        return idle.length > 0;
    }

    private static void countUnrecovered(Tally totals, long downFor) {
        totals.add(Counter.CONNECTIONS_UNRECOVERED.metric(), 1);
        totals.recoveries().addLong(downFor);
    }

    /** Returns the recorder of the adapter that the connection uses, which also records its packets. */
    private Recorder recorderOf(@Nullable CmId id) {
        return id instanceof RdmaId known ? known.recorder() : recorder;
    }

    private static Side sideOf(@Nullable CmId id) {
        return id instanceof RdmaId known ? known.side() : Side.UNKNOWN;
    }

    final class Slot implements WantedConnection {
        private final int index;
        private @Nullable CmId id;
        private boolean everLost;
        private boolean recovering;

        /** False from when a real program has closed the connection until it makes it again. */
        private boolean wanted = true;

        /** When the connection was last lost or, if it never was, when the app first wanted it. */
        private long downSince = adapter.now();

        Slot(int index) {
            this.index = index;
        }

        @Override
        public void established(StreamSocket socket) {
            established(((SocketLayer.Connection) socket).id());
        }

        @Override
        public void established(CmId connected) {
            id = connected;
            if (connected instanceof RdmaId known) {
                known.proved();
            }
            recorder.count(Counter.CONNECTIONS_ESTABLISHED);
            Recorder at = recorderOf(connected);
            at.emit(new ConnectionEvent.Established(at.now(), at.node(), appIndex, index, sideOf(connected)));
            if (recovering) {
                recorder.observer().tally().recoveries().addLong(adapter.now() - downSince);
            }
        }

        @Override
        public void ended(Ending why) {
            end(why, id);
        }

        @Override
        public void ended(Ending why, CmId struck) {
            end(why, struck);
        }

        @Override
        public void ended(Ending why, StreamSocket socket) {
            ended(why, ((SocketLayer.Connection) socket).id());
        }

        /** Notes that the connection is not wanted any more. {@code last} is the id of its latest attempt. */
        void close(RdmaId last) {
            if (wanted) {
                id = null;
                wanted = false;
                recovering = false;
                Recorder at = last.recorder();
                at.emit(new ConnectionEvent.Closed(at.now(), at.node(), appIndex, index, last.side()));
            }
        }

        void reopen() {
            if (!wanted) {
                wanted = true;
                downSince = adapter.now();
            }
        }

        private void end(Ending why, @Nullable CmId struck) {
            recorder.count(id == null ? Counter.CONNECTIONS_FAILED : Counter.CONNECTIONS_LOST);
            if (id == null && why == Ending.TIMEOUT && struck instanceof RdmaId late) {
                late.timedOut();
            }
            Recorder at = recorderOf(struck);
            at.emit(
                    id == null
                            ? new ConnectionEvent.Failed(at.now(), at.node(), appIndex, index, why, sideOf(struck))
                            : new ConnectionEvent.Lost(at.now(), at.node(), appIndex, index, why, sideOf(struck)));
            if (id != null) {
                id = null;
                everLost = true;
                recovering = true;
                downSince = adapter.now();
            }
        }
    }
}
