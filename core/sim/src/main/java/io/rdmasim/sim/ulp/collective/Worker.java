package io.rdmasim.sim.ulp.collective;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Activity;
import io.rdmasim.api.App;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.CollectiveEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.observe.Recorder;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The process that runs all of a job's ranks on one machine. It joins the {@link Coordinator}, runs the steps on a {@link
 * Communicator}, and decides what follows a failure. It stays connected after the job has ended, so that a machine which
 * restarts later learns of the end.
 */
final class Worker implements App, ControlSocket.Handler, Communicator.Listener {
    /** How long a worker waits after a failure before it joins again. */
    private static final long RECONNECT_DELAY = SECOND;
    /** How often a worker looks whether its ports are active, and the longest that it waits to connect again. */
    private static final long POLL_INTERVAL = 100 * MILLISECOND;

    private final AppProcess process;
    private final CollectiveJob job;
    private final Ranks ranks;
    private final int machine;
    private final Activity work;
    private final AppTimer connectTimer;
    private final AppTimer joinTimer;
    private final AppTimer stepTimer;

    private @Nullable ControlSocket socket;
    private @Nullable Communicator communicator;
    private long connectDelay = MILLISECOND;
    private long joinAt;
    private boolean joined;
    private boolean over;
    /** The rank whose port the worker has last recorded as unusable, or -1. */
    private int awaitedRank = -1;

    /** The step that is running or comes next, counted from 1. It is 0 until the job has first connected. */
    private int step;
    /** The step at which the present attempt begins. */
    private int firstStep;
    /** When the step first began, or {@code NEVER} until it does. It holds while a failed step is tried again. */
    private long stepStart = Time.NEVER;

    private long computeEnd;
    private long stepBytes;
    private long stepsRun;
    private long timeInSteps;
    private long wrongSlices;

    Worker(AppProcess process, CollectiveJob job, int machine) {
        this.process = process;
        this.job = job;
        this.machine = machine;
        ranks = job.ranks();
        work = process.report().beginJob();
        connectTimer = process.newTimer(this::connect);
        joinTimer = process.newTimer(this::join);
        stepTimer = process.newTimer(this::beginStep);
    }

    @Override
    public void start() {
        long next = ranks.eventAddress(ranks.first((machine + 1) % ranks.machines()));
        emit(
                firstRank(),
                node -> new CollectiveEvent.Init(
                        process.now(), node, job.app(), job.name(), firstRank(), ranks.count(), next));
        process.onExit(() -> Optional.ofNullable(socket).ifPresent(ControlSocket::close));
        try {
            if (machine == 0) {
                Coordinator.start(process, job);
            }
            connect();
        } catch (RdmaException e) {
            process.report().callFailed(e);
            process.report().error();
            end();
        }
    }

    @Override
    public void established() {
        join();
    }

    @Override
    public void received(Message message) {
        if (message instanceof Message.Start start) {
            firstStep = start.step();
            communicator = new Communicator(process, job, machine, this);
            communicator.start();
        } else if (message == Message.Signal.END) {
            end();
        } else if (communicator == null) {
            // The rest is about an attempt that has already failed here.
            return;
        } else if (message instanceof Message.QpInfo info) {
            communicator.peerAnnounced(info);
        } else if (message == Message.Signal.GO) {
            resume();
        } else if (message instanceof Message.Stop stop) {
            stopFor(stop.machine(), stop.lost());
        }
    }

    @Override
    public void closed() {
        socket = null;
        joined = false;
        if (communicator != null) {
            stopFor(0, true);
        }
        connectTimer.arm(connectDelay);
        connectDelay = Math.min(POLL_INTERVAL, 2 * connectDelay);
    }

    @Override
    public void announce(Message.QpInfo info) {
        send(info);
    }

    @Override
    public void connected() {
        send(Message.Signal.READY);
    }

    @Override
    public void checked(int bytes, boolean intact) {
        process.report().checked(bytes, intact);
        stepBytes += bytes;
        wrongSlices += intact ? 0 : 1;
    }

    @Override
    public void stepDone() {
        long took = process.now() - stepStart;
        emit(
                firstRank(),
                node -> new EvidenceEvent.StepDone(
                        process.now(), node, job.app(), step, took, job.op().busBytes(job.size(), ranks.count())));
        process.report().operation(stepStart, stepBytes);
        work.rests();
        stepsRun++;
        timeInSteps += took;
        step++;
        stepStart = Time.NEVER;
        computeEnd = Time.plus(process.now(), job.compute());
        scheduleStep();
    }

    @Override
    public void failed(CollectiveEvent.Reason why, int rank, Side side, String warning) {
        process.print("[" + rank + "] NCCL WARN NET/IB: " + warning);
        send(Message.Signal.FAILED);
        fail(why, rank, side);
    }

    private void connect() {
        socket = ControlSocket.connect(process, ranks.adapter(0).name(), job.port(), this);
    }

    private void join() {
        if (joined || socket == null || !socket.isConnected()) {
            return;
        }
        if (!over && (process.now() < joinAt || !portsAreActive())) {
            joinTimer.arm(Math.max(POLL_INTERVAL, joinAt - process.now()));
            return;
        }
        joined = true;
        send(over ? Message.Signal.END : new Message.Join(machine, step));
    }

    /** A port that is not active may still change its LID. NCCL would leave it out, but then a rank would have no adapter. */
    private boolean portsAreActive() {
        for (int rank = firstRank(); ranks.machines() > 1 && rank < firstRank() + ranks.countOn(machine); rank++) {
            try {
                Nic.requireActive(process, Nic.adapterOf(process, ranks, rank));
            } catch (RdmaException e) {
                if (awaitedRank != rank) {
                    emit(
                            rank,
                            node -> new AppEvent.CallFailed(
                                    process.now(), node, job.app(), e.errno(), String.valueOf(e.getMessage())));
                }
                awaitedRank = rank;
                return false;
            }
        }
        awaitedRank = -1;
        return true;
    }

    private void resume() {
        if (step != firstStep) {
            step = firstStep;
            stepStart = Time.NEVER;
            computeEnd = 0;
        }
        emit(firstRank(), node -> new CollectiveEvent.Connected(process.now(), node, job.app(), step));
        scheduleStep();
    }

    private void scheduleStep() {
        if (step > job.steps()) {
            send(new Message.Done(stepsRun, timeInSteps, wrongSlices));
        } else {
            stepTimer.arm(Math.max(0, computeEnd - process.now()));
        }
    }

    private void beginStep() {
        stepStart = Math.min(stepStart, process.now());
        stepBytes = 0;
        work.waitsSince(stepStart);
        requireNonNull(communicator).begin(step);
    }

    private void stopFor(int other, boolean lost) {
        fail(
                lost ? CollectiveEvent.Reason.PEER_LOST : CollectiveEvent.Reason.PEER_FAILED,
                firstRank(),
                new Side(ranks.eventAddress(ranks.first(other)), 0, 0, 0, 0, 0, 0));
    }

    private void fail(CollectiveEvent.Reason why, int rank, Side side) {
        boolean aborts = job.onError() == CollectiveJob.OnError.ABORT;
        emit(rank, node -> new CollectiveEvent.Failed(process.now(), node, job.app(), step, rank, why, aborts, side));
        process.report().error();
        if (machine == 0) {
            process.print("# The job failed %s, and %s."
                    .formatted(
                            step == 0 ? "while connecting" : "at step " + step,
                            aborts ? "was aborted" : "will reconnect"));
        }
        if (aborts) {
            end();
        } else {
            closeCommunicator();
        }
        joined = false;
        joinAt = process.now() + RECONNECT_DELAY;
        join();
    }

    private void end() {
        over = true;
        work.end();
        closeCommunicator();
    }

    private void closeCommunicator() {
        stepTimer.cancel();
        if (communicator != null) {
            communicator.close();
            communicator = null;
        }
    }

    private void send(Message message) {
        if (socket != null) {
            socket.send(message);
        }
    }

    private int firstRank() {
        return ranks.first(machine);
    }

    /** Records an event on a rank's adapter. {@code event} takes that adapter's node. */
    private void emit(int rank, IntFunction<Event> event) {
        Recorder recorder = Nic.adapterOf(process, ranks, rank).recorder();
        recorder.emit(event.apply(recorder.node()));
    }
}
