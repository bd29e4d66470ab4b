package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.CmId;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * One attempt to connect a controller. It connects the admin queue, sets up the controller, and then connects each I/O
 * queue in turn.
 */
final class Association {
    static final int IO_DEPTH = 128;

    private static final int ADMIN_DEPTH = 32;
    private static final long ADMIN_TIMEOUT = 60 * SECOND;

    private final Controller controller;
    private final Driver driver;
    private final NvmeHost.Settings settings;
    private final List<HostQueue> queues = new ArrayList<>();
    private final Timer keepAlive;
    private int controllerId = ConnectData.ANY_CONTROLLER;
    private int ioQueues;
    private int lastUsed;
    private long serviceTime;

    Association(Controller controller, Driver driver, NvmeHost.Settings settings) {
        this.controller = controller;
        this.driver = driver;
        this.settings = settings;
        keepAlive = driver.clock().timer(this::sendKeepAlive);
    }

    void start() {
        addQueue(() -> start(
                0,
                () -> ask(
                        Command.get(Command.CAPABILITIES),
                        () -> ask(Command.enable(), () -> ask(Command.get(Command.STATUS), this::identify)))));
    }

    CmId adminId() {
        return queues.get(0).id();
    }

    /** Returns how long the target has said that a command takes. */
    long serviceTime() {
        return serviceTime;
    }

    HostQueue nextIoQueue() {
        lastUsed = lastUsed % ioQueues + 1;
        return queues.get(lastUsed);
    }

    boolean usesDevice() {
        return queues.stream().anyMatch(HostQueue::usesDevice);
    }

    /** Returns the failure of an already connected queue that the set-up has ignored so far, if there is one. */
    Optional<HostQueue.Failure> deferredFailure() {
        return queues.stream()
                .flatMap(queue -> queue.deferredFailure().stream())
                .findFirst();
    }

    /** Closes the I/O queues, and then the admin queue. */
    void close() {
        keepAlive.cancel();
        queues.stream().skip(1).forEach(HostQueue::close);
        queues.get(0).close();
    }

    private void identify() {
        submit(
                0,
                Command.identifyController(),
                Payload.EMPTY,
                Command.IDENTIFY_BYTES,
                ADMIN_TIMEOUT,
                (response, identity) -> {
                    serviceTime = Identity.serviceTimeIn(identity);
                    submit(
                            0,
                            Command.askForQueues(settings.ioQueues()),
                            Payload.EMPTY,
                            0,
                            ADMIN_TIMEOUT,
                            (granted, none) -> {
                                ioQueues = Math.min(settings.ioQueues(), (char) granted.result() + 1);
                                controller.log("creating %d I/O queues.", ioQueues);
                                addIoQueues();
                            });
                });
    }

    private void addIoQueues() {
        if (queues.size() <= ioQueues) {
            addQueue(this::addIoQueues);
        } else {
            startIoQueues(1);
        }
    }

    private void startIoQueues(int from) {
        if (from <= ioQueues) {
            start(from, () -> startIoQueues(from + 1));
        } else {
            deferredFailure()
                    .ifPresentOrElse(failure -> controller.queueFailed(failure.why(), failure.id()), this::goLive);
        }
    }

    /**
     * Makes the controller live. Keep-alives start only now (nvme_start_ctrl), although the target's timer has been
     * running since the admin queue's Connect.
     */
    private void goLive() {
        scheduleKeepAlive(0);
        controller.connected();
    }

    private void addQueue(Runnable connected) {
        QueueTerms terms = new QueueTerms(queues.size(), queues.isEmpty() ? ADMIN_DEPTH : IO_DEPTH);
        HostQueue queue = new HostQueue(
                controller,
                driver,
                terms,
                Math.max(Command.IDENTIFY_BYTES, settings.load().blockBytes()),
                connected);
        queues.add(queue);
        queue.connect(controller.target(), settings);
    }

    private void start(int queue, Runnable then) {
        Command connect = Command.connect(
                queue,
                queues.get(queue).terms().depth(),
                queue == 0 ? settings.timers().keepAlive() : 0);
        ConnectData data = new ConnectData(controllerId, controller.subsystem(), controller.hostName());
        submit(queue, connect, data.encode(), 0, ADMIN_TIMEOUT, (response, none) -> {
            controllerId = (char) response.result();
            then.run();
        });
    }

    private void sendKeepAlive() {
        long sentAt = driver.clock().now();
        submit(
                0,
                Command.keepAlive(),
                Payload.EMPTY,
                0,
                settings.timers().keepAlive(),
                (response, none) -> scheduleKeepAlive(driver.clock().now() - sentAt));
    }

    /** Schedules the next keep-alive. The last one's round trip counts towards the period (nvme_keep_alive_finish). */
    private void scheduleKeepAlive(long roundTrip) {
        long period = settings.timers().keepAlive() / 2;
        if (period > 0) {
            keepAlive.arm(Math.max(0, period - roundTrip));
        }
    }

    private void ask(Command command, Runnable then) {
        submit(0, command, Payload.EMPTY, 0, ADMIN_TIMEOUT, (response, none) -> then.run());
    }

    private void submit(
            int queue, Command command, Payload sends, int receives, long timeout, BiConsumer<Response, Payload> then) {
        queues.get(queue)
                .submit(new HostQueue.Request(
                        command,
                        sends,
                        receives,
                        timeout,
                        () -> {},
                        (response, data) -> {
                            if (response.status() == Response.SUCCESS) {
                                then.accept(response, data);
                            } else {
                                controller.log(
                                        "%s command failed, error wo/DNR bit: %d",
                                        sends.length() > 0 ? "Connect" : "Admin", response.status());
                                controller.queueFailed(
                                        Ending.REJECTED, queues.get(queue).id());
                            }
                        },
                        () -> {}));
    }
}
