package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Errno;
import io.rdmasim.api.PortSpace;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The active side of one connection: it connects, disconnects, and tries again by its back-off. */
abstract class ActiveSide implements Endpoints.Owner, CmEventHandler {
    private static final long RESOLVE_TIMEOUT = 2 * SECOND;

    /** How to connect. A {@code connectTimeout} of 0 leaves the limit to the connection manager. */
    record Settings(int port, Backoff backoff, long connectTimeout) {}

    private final AppContext process;
    private final Endpoints endpoints;
    private final Supplier<Settings> settings;
    private final String server;
    private final @Nullable WantedConnection wanted;

    /** Times the wait before an attempt, then the attempt. A connection that is up has no use for it. */
    private @Nullable AppTimer timer;

    /** Null until an attempt fails, and again once one has succeeded. */
    private @Nullable Retries retries;

    private @Nullable CmId id;
    /** Takes the place of the id for a connection by hand. */
    private OutOfBand.@Nullable Channel channel;

    private @Nullable Endpoint endpoint;
    private boolean connected;
    private boolean exhausted;

    /** {@code wanted} is null for a connection that the metrics are not to expect up at the end. */
    ActiveSide(Endpoints endpoints, Settings settings, String server, @Nullable WantedConnection wanted) {
        this(endpoints, () -> settings, server, wanted);
    }

    /** Creates a side whose settings may change while it runs. */
    ActiveSide(Endpoints endpoints, Supplier<Settings> settings, String server, @Nullable WantedConnection wanted) {
        this.endpoints = endpoints;
        this.settings = settings;
        this.server = server;
        this.wanted = wanted;
        process = endpoints.process;
    }

    /** Calls {@link #open} for an attempt, and posts the first receives. */
    abstract void prepare();

    abstract void connected(ByteBuffer peerData);

    /** A work request has succeeded. */
    abstract void completed(WorkCompletion completion);

    /** The attempt or the connection is over. Returns whether another is wanted. */
    abstract boolean ended();

    /** There will be no other attempt. */
    void gaveUp() {}

    ConnParam connParam(ConnParam usual) {
        return usual;
    }

    /** A work request has failed. Returns true to go on with the connection, although its queue pair is in ERR. */
    boolean ignores(WorkCompletion completion) {
        return false;
    }

    /** The connection is about to end because of this failed work request. */
    void failed(WorkCompletion completion) {}

    /**
     * The attempt or the connection is about to end because this call has failed. By default no attempt follows one that has met a limit of the
     * machine, as a tool exits then.
     */
    void failed(RdmaException refusal) {
        if (refusal.errno() == Errno.ENOMEM && !connected) {
            exhausted = true;
            process.print(String.valueOf(refusal.getMessage()));
        }
    }

    final void connect() {
        Settings now = settings.get();
        if (endpoints.options.manual() != null) {
            channel = endpoints.outOfBand().connect(server, now.port, new AddressExchange());
            return;
        }
        CmId attempt = process.events().createId(PortSpace.TCP, this);
        id = attempt;
        attempt.bindAddr(endpoints.address);
        endpoints.options.applyTo(attempt);
        if (now.connectTimeout > 0) {
            timer().arm(now.connectTimeout);
        }
        orFail(() -> attempt.resolveAddr(server, now.port, RESOLVE_TIMEOUT));
    }

    final Endpoint open(int sendDepth, int receiveDepth) {
        endpoint = endpoints.open(id, sendDepth, receiveDepth, this);
        return endpoint;
    }

    /** Reports the connection as established, and starts the back-off afresh. */
    final void succeeded() {
        dropTimer();
        retries = null;
        if (wanted != null) {
            wanted.established(requireNonNull(id));
        }
    }

    final Endpoint endpoint() {
        return requireNonNull(endpoint);
    }

    final void fail(Ending why) {
        CmId failedId = id;
        Endpoint used = endpoint;
        if (wanted != null) {
            wanted.ended(why, requireNonNull(failedId));
        }
        disconnect(why != Ending.DISCONNECTED && why != Ending.REJECTED, () -> {});
        if (ended() && !exhausted && retries().schedule(timer(), settings.get().backoff, process.random())) {
            return;
        }
        gaveUp();
        // A connection that is wanted has told of its end already.
        if (wanted != null || (failedId == null && used == null)) {
            process.report().error();
        } else if (failedId != null) {
            process.report().error(why, failedId);
        } else {
            process.report().error(why, requireNonNull(used).qp());
        }
    }

    /** Ends the attempt or the connection. If the peer is told, {@code then} runs once it has answered. */
    final void disconnect(boolean tellPeer, Runnable then) {
        dropTimer();
        if (id == null) {
            requireNonNull(channel).close();
        } else if (connected && tellPeer) {
            Disconnector.gracefully(id, then);
        } else {
            id.destroy();
        }
        if (endpoint != null) {
            endpoints.close(endpoint);
        }
        id = null;
        channel = null;
        endpoint = null;
        connected = false;
    }

    /** Runs calls that may fail with an errno. */
    final void orFail(Runnable calls) {
        try {
            calls.run();
        } catch (RdmaException e) {
            callFailed(e);
        }
    }

    private void callFailed(RdmaException refusal) {
        process.report().callFailed(refusal);
        failed(refusal);
        fail(Ending.CALL_FAILED);
    }

    private AppTimer timer() {
        if (timer == null) {
            timer = process.newTimer(this::timerExpired);
        }
        return timer;
    }

    private Retries retries() {
        if (retries == null) {
            retries = new Retries();
        }
        return retries;
    }

    private void dropTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    private void timerExpired() {
        if (id == null) {
            connect();
        } else {
            fail(Ending.TIMEOUT);
        }
    }

    @Override
    public final void onRemoval() {
        fail(Ending.DEVICE_REMOVAL);
    }

    @Override
    public final void onCompletion(WorkCompletion completion) {
        if (completion.status() == WcStatus.SUCCESS) {
            orFail(() -> completed(completion));
        } else if (!ignores(completion)) {
            failed(completion);
            fail(Ending.COMPLETION_ERROR);
        }
    }

    @Override
    public final void onEvent(CmEvent event) {
        switch (event.type()) {
            case ADDR_RESOLVED -> orFail(() -> event.id().resolveRoute(RESOLVE_TIMEOUT));
            case ROUTE_RESOLVED ->
                orFail(() -> {
                    prepare();
                    afterCosts(() -> event.id().connect(connParam(endpoints.options.connParam())));
                });
            case ESTABLISHED -> orFail(() -> established(ByteBuffer.wrap(event.privateData())));
            case ADDR_ERROR -> fail(Ending.ADDR_ERROR);
            case ROUTE_ERROR -> fail(Ending.ROUTE_ERROR);
            case CONNECT_ERROR, CONNECT_RESPONSE -> fail(Ending.CONNECT_ERROR);
            case UNREACHABLE -> fail(Ending.UNREACHABLE);
            case REJECTED -> fail(Ending.REJECTED);
            case DISCONNECTED -> fail(Ending.DISCONNECTED);
            case DEVICE_REMOVAL -> fail(Ending.DEVICE_REMOVAL);
            case ADDR_CHANGE -> fail(Ending.ADDR_CHANGE);
            case CONNECT_REQUEST, MULTICAST_JOIN, MULTICAST_ERROR, TIMEWAIT_EXIT -> {}
        }
    }

    private void established(ByteBuffer peerData) {
        connected = true;

        afterCosts(() -> connected(peerData));
    }

    private void afterCosts(Runnable calls) {
        process.busy(0, () -> orFail(calls));
    }

    /** The steps of a connection by hand. As in the real tools, the client speaks first. */
    private final class AddressExchange implements OutOfBand.Handler {
        @Override
        public void connected() {
            orFail(() -> {
                prepare();
                afterCosts(() -> requireNonNull(channel)
                        .send(endpoint().introduction(connParam(new ConnParam()).privateData())));
            });
        }

        @Override
        public void answered(byte[] message) {
            requireNonNull(channel).close();
            ByteBuffer peerData = ByteBuffer.wrap(message);
            orFail(() -> endpoints.connectByHand(
                    endpoint(),
                    QpAddress.read(peerData),
                    false,
                    () -> established(peerData),
                    ActiveSide.this::callFailed));
        }

        @Override
        public void failed() {
            fail(Ending.REJECTED);
        }
    }
}
