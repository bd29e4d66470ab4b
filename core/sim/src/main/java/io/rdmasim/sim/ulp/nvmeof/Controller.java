package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CmId;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.observe.Counter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One path to a subsystem, across all its reconnects. A failure tears down the whole association, and a new one is
 * tried after a delay.
 */
final class Controller {
    private enum State {
        CONNECTING,
        LIVE,
        REMOVED
    }

    private final AppProcess process;
    private final Driver driver;

    private final Namespace namespace;
    private final String target;
    private final int number;
    private final WantedConnection wanted;
    private final Timer retry;
    private final Timer failFast;
    private NvmeHost.Settings settings;
    private State state = State.CONNECTING;
    private @Nullable Association association;
    private Runnable firstAttemptEnded = () -> {};
    private boolean wasLive;
    private boolean failsFast;
    private long retries;
    private long lastWait;
    private long waited;

    Controller(
            AppProcess process,
            Driver driver,
            NvmeHost.Settings settings,
            Namespace namespace,
            String target,
            int number) {
        this.process = process;
        this.driver = driver;
        this.settings = settings;
        this.namespace = namespace;
        this.target = target;
        this.number = number;
        wanted = process.report().wantConnection(number);
        retry = driver.clock().timer(this::attempt);
        failFast = driver.clock().timer(() -> {
            log("failfast expired");
            failsFast = true;
            namespace.pathsChanged();
        });
    }

    void start(Runnable attemptEnded) {
        firstAttemptEnded = attemptEnded;
        attempt();
    }

    void retune(NvmeHost.Settings changed) {
        settings = changed;
    }

    String target() {
        return target;
    }

    String subsystem() {
        return namespace.subsystem();
    }

    /** Returns the host's NQN, which is the same on all its adapters. */
    String hostName() {
        return "nqn.2014-08.org.nvmexpress:host" + process.ibDevice().node().id();
    }

    long serviceTime() {
        return requireNonNull(association).serviceTime();
    }

    boolean isLive() {
        return state == State.LIVE;
    }

    boolean isRemoved() {
        return state == State.REMOVED;
    }

    /** Whether the controller is on the driver's list, as it is from its first connection until its removal. */
    boolean isListed() {
        return wasLive && !isRemoved();
    }

    /** Whether I/O should wait for this controller to reconnect. */
    boolean mayReturn() {
        return isListed() && !failsFast;
    }

    boolean usesDevice() {
        return association != null && association.usesDevice();
    }

    void submit(HostQueue.Request request) {
        requireNonNull(association).nextIoQueue().submit(request);
    }

    void connected() {
        if (wasLive) {
            log("Successfully reconnected (%d attempts)", retries);
        } else {
            log(
                    "new ctrl: NQN \"%s\", addr %s:%d",
                    subsystem(), Addresses.text(requireNonNull(driver.ibDevice().addressOf(target))), settings.port());
        }
        state = State.LIVE;
        wasLive = true;
        failsFast = false;
        failFast.cancel();
        retries = 0;
        waited = 0;
        wanted.established(requireNonNull(association).adminId());
        attemptEnded();
        namespace.pathsChanged();
    }

    void queueFailed(Ending why, CmId id) {
        if (state == State.LIVE) {
            log("starting error recovery");
            failFast.arm(settings.timers().fastIoFail());
        } else if (retries > 0) {
            log("Failed reconnect attempt %d", retries);
        }
        state = State.CONNECTING;
        Association failed = requireNonNull(association);
        HostQueue.Failure cause = failed.deferredFailure().orElse(new HostQueue.Failure(why, id));
        wanted.ended(cause.why(), cause.id());
        failed.close();
        reconnectOrRemove();
        attemptEnded();
    }

    /** Marks the controller as removed, so that it takes no more I/O and never reconnects. */
    void markRemoved() {
        log("Removing ctrl: NQN \"%s\"", subsystem());
        state = State.REMOVED;
        retry.cancel();
        failFast.cancel();
        driver.recorder().count(Counter.NVME_CONTROLLERS_REMOVED);
    }

    /** Ends the connection, or the attempt that was running or due. */
    void closeForDeviceRemoval() {
        Association last = requireNonNull(association);
        wanted.ended(Ending.DEVICE_REMOVAL, last.adminId());
        last.close();
        namespace.pathsChanged();
    }

    void log(String format, Object... values) {
        driver.log("nvme nvme%d: %s", number, String.format(Locale.ROOT, format, values));
    }

    /**
     * Schedules a reconnect, or removes the controller if its limits are reached (nvme_rdma_reconnect_or_remove). Only
     * the delays count towards the controller loss timeout, not the time spent in attempts, because nvmf_parse_options
     * turns that timeout into a number of attempts.
     */
    private void reconnectOrRemove() {
        NvmeHost.Timers timers = settings.timers();
        if (waited < timers.controllerLoss() && retries < timers.attempts()) {
            lastWait = timers.delays().waitBefore(retries++, lastWait, process.random());
            waited = Time.plus(waited, lastWait);
            log("Reconnecting in %d seconds...", (lastWait + SECOND / 2) / SECOND);
            retry.arm(lastWait);
        } else {
            markRemoved();
            namespace.pathsChanged();
        }
    }

    private void attempt() {
        association = new Association(this, driver, settings);
        association.start();
    }

    private void attemptEnded() {
        driver.clock().after(0, firstAttemptEnded);
        firstAttemptEnded = () -> {};
    }
}
