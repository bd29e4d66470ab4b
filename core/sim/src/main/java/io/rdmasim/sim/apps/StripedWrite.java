package io.rdmasim.sim.apps;

import io.rdmasim.api.Access;
import io.rdmasim.api.Activity;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.api.WorkCompletion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Writes batches of data over all the rails between two machines, as the transfer engines of inference clusters do. A batch
 * has one slice for each rail. Each rail that works takes one slice at a time, so the others make up for one that is down.
 */
public final class StripedWrite implements App {

    /** The receives that a server keeps posted for the slices' immediate data. */
    private static final int RECEIVE_DEPTH = 64;

    /** What becomes of a rail whose queue pair has failed. */
    public enum OnError {
        RECONNECT,
        REUSE
    }

    /** The app's settings. Batches begin at multiples of {@code interval}, and each may take {@code timeout}. */
    public record Settings(
            int port, int sliceBytes, long interval, long timeout, OnError onError, QpOptions qp, Backoff backoff) {}

    private final AppContext process;
    private final Settings settings;
    private final List<String> listensOn;
    private final Map<String, String> rails;
    private final List<Sender> senders = new ArrayList<>();

    /** Times a batch, and then the pause after it. */
    private final AppTimer timer;

    private final Activity activity;

    /** The number of the batch that is running, or else of the next. */
    private long batch = 1;

    private long startedAt = Time.NEVER;
    private int unassigned;
    private int unfinished;

    /**
     * Creates the app. It serves on the adapters named in {@code listensOn}, and writes over {@code rails}, which gives the
     * server's adapter for each of its own. Either may be empty.
     */
    public StripedWrite(AppContext process, Settings settings, List<String> listensOn, Map<String, String> rails) {
        this.process = process;
        this.settings = settings;
        this.listensOn = listensOn;
        this.rails = rails;
        timer = process.newTimer(this::timerExpired);
        activity = process.report().beginLoop();
    }

    @Override
    public void start() {
        for (String adapter : listensOn) {
            Endpoints endpoints = endpointsOn(adapter);
            endpoints.listen(settings.port, 0, request -> new Receiver(endpoints, request));
        }
        rails.forEach((adapter, peer) -> senders.add(new Sender(endpointsOn(adapter), peer, senders.size())));
        senders.forEach(Sender::connect);
    }

    private Endpoints endpointsOn(String adapter) {
        return new Endpoints(process, adapter, QpType.RC, settings.qp, Endpoints.Style.SPINNING);
    }

    private void timerExpired() {
        if (startedAt == Time.NEVER) {
            beginBatch();
            return;
        }
        process.print(
                "batch " + batch + " timed out with " + unfinished + " of " + senders.size() + " slices unfinished");
        senders.stream()
                .filter(sender -> sender.sliceOf == batch)
                .findFirst()
                .ifPresentOrElse(
                        sender -> process.report()
                                .error(Ending.TIMEOUT, sender.endpoint().qp()),
                        process.report()::error);
        endBatch();
    }

    private void beginBatch() {
        startedAt = process.now();
        unassigned = senders.size();
        unfinished = senders.size();
        activity.waitsSince(startedAt);
        timer.arm(settings.timeout);
        assignSlices();
    }

    private void endBatch() {
        batch++;
        startedAt = Time.NEVER;
        unassigned = 0;
        activity.rests();
        timer.arm(settings.interval == 0 ? 0 : settings.interval - process.now() % settings.interval);
    }

    private void assignSlices() {
        for (Sender sender : senders) {
            if (unassigned > 0 && sender.isFree()) {
                unassigned--;
                sender.writeSlice();
            }
        }
    }

    private final class Sender extends PatternInitiator {
        private final Endpoints endpoints;

        private boolean up;
        private boolean portDown;
        private boolean posted;

        /** The batch of which the rail has taken a slice that is not finished, or 0. */
        private long sliceOf;

        Sender(Endpoints endpoints, String peer, int index) {
            super(
                    endpoints,
                    new ActiveSide.Settings(settings.port, settings.backoff, 0),
                    peer,
                    process.report().wantConnection(index));
            this.endpoints = endpoints;
        }

        boolean isFree() {
            return up && !portDown && !posted && sliceOf != batch;
        }

        void writeSlice() {
            sliceOf = batch;
            posted = true;
            orFail(() -> endpoint()
                    .qp()
                    .postSend(SendRequest.write(
                                    0, remoteAddress, rkey, endpoint().buffer().sge(0, settings.sliceBytes))
                            .withImmediate(0)));
        }

        @Override
        void prepare() {
            open(1, 0).register(settings.sliceBytes, 0).fill(pattern);
            endpoints.device().onAsyncEvent(this::onPortEvent);
        }

        @Override
        void ready() {
            up = true;
            portDown = false;
            succeeded();
            if (batch == 1 && startedAt == Time.NEVER) {
                beginBatch();
            } else {
                assignSlices();
            }
        }

        @Override
        void completed(WorkCompletion completion) {
            boolean current = sliceOf == batch;
            posted = false;
            sliceOf = 0;
            if (current && --unfinished == 0) {
                process.report().operation(startedAt, (long) settings.sliceBytes * senders.size());
                endBatch();
            }
            assignSlices();
        }

        /** A slice whose request has failed stays with a rail that counts as working, so its batch runs into the timeout. */
        @Override
        boolean ignores(WorkCompletion completion) {
            if (settings.onError == OnError.RECONNECT) {
                return false;
            }
            posted = false;
            assignSlices();
            return true;
        }

        @Override
        boolean ended() {
            up = false;
            posted = false;
            giveSliceBack();
            return true;
        }

        private void onPortEvent(AsyncEvent event) {
            boolean changed = event.type() == AsyncEvent.Type.PORT_ERR || event.type() == AsyncEvent.Type.PORT_ACTIVE;
            if (changed && event.port() == endpoints.device().defaultPort()) {
                portDown = event.type() == AsyncEvent.Type.PORT_ERR;
                if (portDown) {
                    giveSliceBack();
                } else {
                    assignSlices();
                }
            }
        }

        private void giveSliceBack() {
            unassigned += sliceOf == batch ? 1 : 0;
            sliceOf = 0;
            assignSlices();
        }
    }

    private final class Receiver extends PassiveSide {
        private final long pattern;

        Receiver(Endpoints endpoints, PassiveSide.Request request) {
            super(endpoints, request, 0);
            pattern = request.data().getLong();
        }

        @Override
        void prepare() {
            MemoryRegion unused =
                    open(0, RECEIVE_DEPTH).register(settings.sliceBytes, Access.LOCAL_WRITE | Access.REMOTE_WRITE);
            IntStream.range(0, RECEIVE_DEPTH).forEach(slot -> endpoint().qp().postRecv(0));
        }

        @Override
        byte[] privateData() {
            return endpoint().offer();
        }

        @Override
        void completed(WorkCompletion completion) {
            process.report().checked(settings.sliceBytes, endpoint().buffer().holds(pattern));
            endpoint().qp().postRecv(0);
        }
    }
}
