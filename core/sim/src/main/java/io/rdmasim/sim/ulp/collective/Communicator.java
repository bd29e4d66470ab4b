package io.rdmasim.sim.ulp.collective;

import static io.rdmasim.api.Time.MILLISECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.CollectiveEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.observe.Recorder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One machine's queue pairs and lanes, from when a job connects until it fails or ends. */
final class Communicator implements Lane.Network {
    /** Receives a communicator's events until it is closed. */
    interface Listener {
        /** Passes one end of a link on to the machine that has the other. */
        void announce(Message.QpInfo info);

        void connected();

        void checked(int bytes, boolean intact);

        void stepDone();

        /** The communicator has failed. If a queue pair was the cause, {@code side} identifies it. */
        void failed(CollectiveEvent.Reason why, int rank, Side side, String warning);
    }

    /** NCCL_IB_MQP_RETRY_CNT: how often an ibv_modify_qp that has timed out is tried again. */
    private static final int PATH_RETRIES = 34;
    /** NCCL_IB_MQP_RETRY_SLEEP_MSEC, which is multiplied by the number of the retry. */
    private static final long PATH_RETRY_SLEEP = 100 * MILLISECOND;

    private final AppProcess process;
    private final CollectiveJob job;
    private final int machine;
    private final Listener listener;
    private final StallWatch stalls;
    private final List<Nic> nics = new ArrayList<>();
    private final Map<Link, Connection> connections = new LinkedHashMap<>();
    private List<Lane> lanes = List.of();
    private int connected;
    private boolean inStep;
    private boolean closed;

    Communicator(AppProcess process, CollectiveJob job, int machine, Listener listener) {
        this.process = process;
        this.job = job;
        this.machine = machine;
        this.listener = listener;
        stalls = new StallWatch(process, job);
    }

    /** Opens the adapters, makes the queue pairs, and announces them. */
    void start() {
        Ranks ranks = job.ranks();
        if (ranks.machines() == 1) {
            listener.connected();
            return;
        }
        ranks.on(machine).forEach(rank -> orFail(rank, () -> openNic(rank)));
        orFail(
                ranks.first(machine),
                () -> lanes = job.op() == CollectiveOp.ALL_TO_ALL
                        ? PairwiseLane.allOf(this, job, machine)
                        : RingLane.allOf(this, job, machine));
    }

    @Override
    public Connection open(Link link, Lane lane, int slotBytes) {
        Ranks ranks = job.ranks();
        int rank = ranks.machineOf(link.to()) == machine ? link.to() : link.via();
        try {
            Connection connection =
                    new Connection(process, job.qp(), link, nics.get(rank - ranks.first(machine)), lane, slotBytes);
            connections.put(link, connection);
            listener.announce(connection.prepare(ranks.machineOf(connection.peerRank())));
            return connection;
        } catch (RdmaException e) {
            // This reports the failure for the right rank. The exception only stops the remaining lanes.
            callFailed(rank, e);
            throw e;
        }
    }

    @Override
    public void checked(int bytes, boolean intact) {
        listener.checked(bytes, intact);
    }

    /** Takes the other end of a link. A link that is not known here comes from a machine with other settings. */
    void peerAnnounced(Message.QpInfo info) {
        Connection connection = connections.get(info.link());
        if (connection != null) {
            connection.setPeer(info);
            connection.nic.unconnected.add(connection);
            if (connection.nic.unconnected.size() == 1) {
                findPath(connection, 0);
            }
        }
    }

    void begin(int step) {
        inStep = true;
        stalls.stepBegan(step, lanes);
        lanes.forEach(lane -> lane.begin(step));
        orFail(job.ranks().first(machine), () -> lanes.forEach(Lane::advance));
        endStepIfDone();
    }

    void close() {
        closed = true;
        stalls.stop();
        nics.forEach(Nic::close);
    }

    private void openNic(int rank) {
        Nic nic = new Nic(
                process, rank, Nic.adapterOf(process, job.ranks(), rank), ready -> orFail(rank, () -> drain(ready)));
        nics.add(nic);
        nic.device.onAsyncEvent(event -> {
            if (event.type() == AsyncEvent.Type.DEVICE_FATAL) {
                failIfRemoved();
            }
        });
    }

    /** A rank connects one queue pair at a time, because it sleeps in ibv_modify_qp. */
    private void findPath(Connection connection, int retries) {
        int rank = connection.nic.rank;
        orFail(
                rank,
                () -> connection.awaitPath(failure -> connection.nic.thread.post(() -> orFail(rank, () -> {
                    if (failure.isEmpty()) {
                        connect(connection);
                    } else if (retries < PATH_RETRIES) {
                        process.newTimer(() -> findPath(connection, retries + 1))
                                .arm((retries + 1) * PATH_RETRY_SLEEP);
                    } else {
                        throw failure.get();
                    }
                }))));
    }

    private void connect(Connection connection) {
        connection.connect();
        ArrayDeque<Connection> waiting = connection.nic.unconnected;
        waiting.remove();
        if (!waiting.isEmpty()) {
            findPath(waiting.element(), 0);
        }
        // The connection counts once its thread has paid for these calls, so that they do not slow the first step.
        connection.nic.thread.post(() -> {
            if (!closed && ++connected == connections.size()) {
                listener.connected();
            }
        });
    }

    /** Takes an adapter's completions. Slices that come before their step has begun stay in their slots. */
    private void drain(Nic nic) {
        for (WorkCompletion completion = nic.cq.poll(); completion != null; completion = nic.cq.poll()) {
            Connection connection = requireNonNull(nic.connections.get(completion.qpNumber()));
            if (completion.status() != WcStatus.SUCCESS) {
                completionFailed(connection, completion.status());
                return;
            }
            connection.completed(completion);
            if (inStep) {
                stalls.progressed(connection.lane);
                connection.lane.advance();
            }
        }
        endStepIfDone();
    }

    private void endStepIfDone() {
        if (inStep && !closed && lanes.stream().allMatch(Lane::isDone)) {
            inStep = false;
            stalls.stop();
            listener.stepDone();
        }
    }

    private void orFail(int rank, Runnable calls) {
        try {
            if (!closed) {
                calls.run();
            }
        } catch (RdmaException e) {
            callFailed(rank, e);
        }
    }

    private void callFailed(int rank, RdmaException refusal) {
        failIfRemoved();
        if (!closed) {
            String text = String.valueOf(refusal.getMessage());
            Recorder recorder = Nic.adapterOf(process, job.ranks(), rank).recorder();
            recorder.emit(new AppEvent.CallFailed(process.now(), recorder.node(), job.app(), refusal.errno(), text));
            listener.failed(CollectiveEvent.Reason.CALL_FAILED, rank, Side.UNKNOWN, "a verbs call failed: " + text);
        }
    }

    private void completionFailed(Connection connection, WcStatus status) {
        failIfRemoved();
        if (!closed) {
            listener.failed(
                    CollectiveEvent.Reason.COMPLETION_ERROR,
                    connection.nic.rank,
                    connection.side(),
                    "Got completion from peer %s with status=IBV_WC_%s(%s) hca %s"
                            .formatted(
                                    job.ranks().adapter(connection.peerRank()).name(),
                                    status,
                                    status.number(),
                                    connection.nic.device.attributes().name()));
        }
    }

    /** An adapter's removal shows as an event, as flushed requests or as a failed call, whichever the process meets first. */
    private void failIfRemoved() {
        for (Nic nic : nics) {
            if (!closed && nic.isRemoved()) {
                listener.failed(
                        CollectiveEvent.Reason.DEVICE_REMOVAL,
                        nic.rank,
                        Side.UNKNOWN,
                        "async fatal event: the adapter was removed");
            }
        }
    }
}
