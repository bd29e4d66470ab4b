package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.api.WantedConnection.Ending;
import org.jspecify.annotations.Nullable;

/** The active side of one wanted connection: it connects, hangs up, and tries again by its back-off. */
abstract class Dialer {
    private static final long RESOLVE_TIMEOUT = 2 * SECOND;

    /** How to connect. A {@code connectTimeout} of 0 leaves the limit to the connection manager. */
    record Settings(int port, QpOptions qp, Backoff backoff, long connectTimeout) {}

    final AppContext process;

    private final Endpoints endpoints;
    private final Settings settings;
    private final String server;
    private final WantedConnection wanted;
    /** Times the wait before an attempt, then the attempt. */
    private final AppTimer timer;

    private @Nullable CmId id;
    private @Nullable Endpoint endpoint;
    private boolean connected;
    private long retries;
    private long lastWait;

    Dialer(AppContext process, Endpoints endpoints, Settings settings, String server, int index) {
        this.process = process;
        this.endpoints = endpoints;
        this.settings = settings;
        this.server = server;
        wanted = process.report().wantConnection(index);
        timer = process.newTimer(this::timerExpired);
    }

    /** Makes the queue pair for an attempt and posts its receives. */
    abstract Endpoint prepare(Endpoints from, CmId attempt);

    abstract byte[] privateData();

    abstract void connected(byte[] peerData);

    /** The attempt or the connection is over. Returns whether another is wanted. */
    abstract boolean ended();

    final void dial() {
        CmId attempt = process.createId(this::onEvent);
        id = attempt;
        settings.qp.applyTo(attempt);
        if (settings.connectTimeout > 0) {
            timer.arm(settings.connectTimeout);
        }
        orFail(() -> attempt.resolveAddr(server, settings.port));
    }

    /** The connection has proved itself. */
    final void succeeded() {
        timer.cancel();
        retries = 0;
        wanted.established(requireNonNull(id));
    }

    final Endpoint endpoint() {
        return requireNonNull(endpoint);
    }

    final void fail(Ending why) {
        wanted.ended(why);
        timer.cancel();
        hangUp(why);
        if (ended() && retries < settings.backoff.attempts()) {
            lastWait = settings.backoff.waitBefore(retries++, lastWait, process.random());
            timer.arm(lastWait);
        } else {
            process.report().error();
        }
    }

    /** Runs calls that may fail with an errno. */
    final void orFail(Runnable calls) {
        try {
            calls.run();
        } catch (RdmaException e) {
            fail(Ending.CALL_FAILED);
        }
    }

    private void timerExpired() {
        if (id == null) {
            dial();
        } else {
            fail(Ending.TIMEOUT);
        }
    }

    private void onEvent(CmEvent event) {
        switch (event.type()) {
            case ADDR_RESOLVED -> orFail(() -> event.id().resolveRoute(RESOLVE_TIMEOUT));
            case ROUTE_RESOLVED -> {
                endpoint = prepare(endpoints, event.id());
                process.busy(0, () -> event.id().connect(settings.qp.connParam(privateData())));
            }
            case ESTABLISHED -> {
                connected = true;
                process.busy(0, () -> connected(event.privateData()));
            }
            case ADDR_ERROR -> fail(Ending.ADDR_ERROR);
            case ROUTE_ERROR -> fail(Ending.ROUTE_ERROR);
            case CONNECT_ERROR -> fail(Ending.CONNECT_ERROR);
            case UNREACHABLE -> fail(Ending.UNREACHABLE);
            case REJECTED -> fail(Ending.REJECTED);
            case DISCONNECTED -> fail(Ending.DISCONNECTED);
            case CONNECT_REQUEST, TIMEWAIT_EXIT -> {}
        }
    }

    private void hangUp(Ending why) {
        CmId old = requireNonNull(id);
        if (connected && why != Ending.DISCONNECTED && why != Ending.REJECTED) {
            Hangup.gracefully(old);
        } else {
            old.destroy();
        }
        if (endpoint != null) {
            endpoints.close(endpoint);
        }
        id = null;
        endpoint = null;
        connected = false;
    }
}
