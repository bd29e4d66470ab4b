package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Errno;
import io.rdmasim.api.PortSpace;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.ulp.CompletionReader;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.Payload;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One queue of a controller: its connection, and the commands in flight on it. */
final class HostQueue {
    private static final long RESOLVE_TIMEOUT = 3 * SECOND;

    /**
     * A command with its data.
     *
     * @param sends what the target is to fetch
     * @param receives how many bytes the target is to write
     * @param delivered runs when the target has acknowledged the command
     * @param aborted runs in place of {@code done} if the queue closes first
     */
    record Request(
            Command command,
            Payload sends,
            int receives,
            long timeout,
            Runnable delivered,
            BiConsumer<Response, Payload> done,
            Runnable aborted) {}

    record Failure(Ending why, CmId id) {}

    private record Resources(CompletionReader completions, QueuePair qp, Mr capsules, Mr data) {}

    private record InFlight(Request request, Timer timeout) {}

    private enum State {
        CONNECTING,
        GIVING_UP,
        OPEN,
        CLOSED
    }

    private final Controller controller;
    private final Driver driver;
    private final QueueTerms terms;
    private final int slotBytes;
    private final Runnable connected;
    private final CmId id;
    private final Timer deadline;
    private final NavigableMap<Integer, InFlight> inFlight = new TreeMap<>();
    private State state = State.CONNECTING;
    private boolean addressResolved;
    private boolean idDestroyed;
    private @Nullable Resources resources;
    private @Nullable Failure deferred;

    HostQueue(Controller controller, Driver driver, QueueTerms terms, int slotBytes, Runnable connected) {
        this.controller = controller;
        this.driver = driver;
        this.terms = terms;
        this.slotBytes = slotBytes;
        this.connected = connected;
        id = driver.ids().createId(PortSpace.TCP, event -> orFail(() -> onEvent(event)));
        deadline = driver.clock().timer(() -> fail(Ending.TIMEOUT, Errno.ETIMEDOUT));
    }

    void connect(String target, NvmeHost.Settings settings) {
        long limit = driver.ibDevice().adapter().quirks().nvmeConnectDeadline();
        deadline.arm(limit > 0 ? limit : Time.NEVER);
        orFail(() -> {
            settings.ackTimeout().ifPresent(id::setAckTimeout);
            id.setTypeOfService(settings.typeOfService());
            id.resolveAddr(target, settings.port(), RESOLVE_TIMEOUT);
        });
    }

    CmId id() {
        return id;
    }

    QueueTerms terms() {
        return terms;
    }

    /** Whether the queue holds the adapter, as it does from its ADDR_RESOLVED event until it is closed. */
    boolean usesDevice() {
        return addressResolved && state != State.CLOSED;
    }

    Optional<Failure> deferredFailure() {
        return Optional.ofNullable(deferred);
    }

    /** Sends a command. The caller must keep the number in flight below the queue's depth. */
    void submit(Request request) {
        int slot = IntStream.range(0, terms.depth())
                .filter(each -> !inFlight.containsKey(each))
                .findFirst()
                .orElseThrow();
        Timer timeout = driver.clock().timer(() -> {
            controller.log("I/O %d QID %d timeout", slot, terms.queue());
            if (terms.queue() > 0 && controller.serviceTime() >= request.timeout) {
                Recorder recorder = driver.recorder();
                recorder.emit(new DriverEvent.SlowStorage(
                        recorder.now(), recorder.node(), request.timeout, controller.serviceTime()));
            }
            fail(Ending.TIMEOUT, Errno.ETIMEDOUT);
        });
        timeout.arm(request.timeout);
        inFlight.put(slot, new InFlight(request, timeout));
        Resources own = requireNonNull(resources);
        Sge data = own.data.sge((long) slot * slotBytes, request.sends.length() + request.receives);
        own.data.store(data.address(), request.sends);
        own.capsules.write(
                (long) slot * Command.BYTES, request.command.in(slot, data).encode());
        orFail(() ->
                own.qp.postSend(SendRequest.send(slot, own.capsules.sge((long) slot * Command.BYTES, Command.BYTES))));
    }

    void close() {
        State before = state;
        state = State.CLOSED;
        deadline.cancel();
        if (before == State.OPEN && !idDestroyed) {
            try {
                id.disconnect();
            } catch (RdmaException removed) {
                // The adapter was removed, and the peer was notified then.
            }
        }
        if (idDestroyed && before == State.OPEN) {
            release();
        } else if (before == State.OPEN || before == State.CONNECTING) {
            driver.ids().destroy(id, this::release);
        }
        List<InFlight> cut = List.copyOf(inFlight.values());
        inFlight.clear();
        cut.forEach(each -> {
            each.timeout.cancel();
            each.request.aborted.run();
        });
    }

    /** Handles an rdma_cm event. Events keep coming until the id is destroyed, even if the queue has given up. */
    private void onEvent(CmEvent event) {
        switch (event.type()) {
            case ADDR_RESOLVED -> {
                addressResolved = true;
                driver.ids()
                        .takeTime(
                                id,
                                driver.ibDevice()
                                        .cpu()
                                        .time(terms.queue() == 0 ? Cost.NVME_ADMIN_QUEUE : Cost.NVME_IO_QUEUE),
                                () -> orFail(() -> {
                                    build();
                                    id.resolveRoute(RESOLVE_TIMEOUT);
                                }));
            }
            case ROUTE_RESOLVED ->
                id.connect(new ConnParam().initiatorDepth(0).flowControl(true).privateData(terms.request()));
            case ESTABLISHED -> established();
            case REJECTED -> {
                controller.log("Connect rejected: status %d (%s).", event.status(), CmRej.describe(event.status()));
                fail(Ending.REJECTED, Errno.ECONNRESET);
            }
            case DISCONNECTED -> recover(Ending.DISCONNECTED);
            case ADDR_CHANGE -> {
                if (controller.isLive()) {
                    recover(Ending.ADDR_CHANGE);
                }
            }
            case ADDR_ERROR, ROUTE_ERROR, CONNECT_ERROR, UNREACHABLE, DEVICE_REMOVAL ->
                fail(Ending.valueOf(event.type().name()), Errno.ECONNRESET);
            case TIMEWAIT_EXIT -> {
                // The set-up may carry on for another minute, and an id that is kept so long counts as leaked.
                idDestroyed = true;
                id.destroy();
            }
            case CONNECT_REQUEST, CONNECT_RESPONSE, MULTICAST_JOIN, MULTICAST_ERROR -> {}
        }
    }

    private void build() {
        CompletionReader completions = new CompletionReader(
                driver.device(), 2 * terms.depth() + 1, completion -> orFail(() -> completed(completion)));
        QueuePair qp = completions.createSoleQp(cq ->
                id.createQp(driver.pd(), QpInit.of(QpType.RC, cq, QpCapacity.of(terms.depth() + 1, terms.depth()))));
        resources = new Resources(
                completions,
                qp,
                (Mr) driver.pd().regMr((long) terms.depth() * (Command.BYTES + Response.BYTES), Access.LOCAL_WRITE),
                (Mr) driver.pd()
                        .regMr(
                                (long) terms.depth() * slotBytes,
                                Access.LOCAL_WRITE | Access.REMOTE_WRITE | Access.REMOTE_READ));
    }

    private void established() {
        if (state == State.CONNECTING) {
            state = State.OPEN;
            deadline.cancel();
            LongStream.range(0, terms.depth()).forEach(this::postReceive);
            connected.run();
        }
    }

    private void completed(WorkCompletion completion) {
        if (state != State.OPEN) {
            return;
        }
        if (completion.status() != WcStatus.SUCCESS) {
            if (controller.isLive()) {
                controller.log(
                        "%s failed with status %s (%d)",
                        completion.opcode() == WorkCompletion.Opcode.RECV ? "RECV" : "SEND",
                        completion.status().description(),
                        completion.status().number());
            }
            recover(Ending.COMPLETION_ERROR);
        } else if (completion.opcode() == WorkCompletion.Opcode.RECV) {
            Resources own = requireNonNull(resources);
            Response response = Response.decode(own.capsules.read(responseAt(completion.wrId()), Response.BYTES));
            postReceive(completion.wrId());
            InFlight answered = inFlight.remove(response.id());
            if (answered == null) {
                throw new RdmaException(Errno.EPROTO, "a response has come to no command");
            }
            answered.timeout.cancel();
            answered.request.done.accept(
                    response,
                    own.data.load(own.data.address() + (long) response.id() * slotBytes, answered.request.receives));
        } else {
            InFlight sent = inFlight.get((int) completion.wrId());
            if (sent != null) {
                sent.request.delivered.run();
            }
        }
    }

    /** Posts a receive, unless the QP is in ERR, where Soft-RoCE would never flush it. */
    private void postReceive(long slot) {
        Resources own = requireNonNull(resources);
        if (own.qp.state() != QpState.ERR) {
            own.qp.postRecv(slot, own.capsules.sge(responseAt(slot), Response.BYTES));
        }
    }

    private long responseAt(long slot) {
        return (long) terms.depth() * Command.BYTES + slot * Response.BYTES;
    }

    /**
     * nvme_rdma_error_recovery acts only on a live controller. One that is being set up carries on until a command is
     * refused or times out.
     */
    private void recover(Ending why) {
        if (state != State.OPEN || controller.isLive()) {
            fail(why, Errno.ECONNRESET);
        } else if (deferred == null) {
            deferred = new Failure(why, id);
        }
    }

    private void fail(Ending why, Errno error) {
        if (state == State.OPEN) {
            controller.queueFailed(why, id);
        } else if (state == State.CONNECTING) {
            state = State.GIVING_UP;
            deadline.cancel();
            controller.log("rdma connection establishment failed (%d)", -error.number());
            driver.ids().destroy(id, () -> {
                release();
                if (state != State.CLOSED) {
                    controller.queueFailed(why, id);
                }
            });
        }
    }

    private void release() {
        if (resources != null) {
            resources.qp.destroy();
            resources.completions.close();
            resources.capsules.deregister();
            resources.data.deregister();
        }
    }

    private void orFail(Runnable calls) {
        try {
            calls.run();
        } catch (RdmaException refused) {
            fail(Ending.CALL_FAILED, refused.errno());
        }
    }
}
