package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EINTR;
import static io.rdmasim.sim.linux.Errnos.ENOSYS;
import static io.rdmasim.sim.linux.SystemCall.POLL;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.RealThread;
import io.rdmasim.sim.linux.Signal;
import io.rdmasim.sim.linux.SystemCall;
import io.rdmasim.sim.linux.SystemCallException;
import io.rdmasim.sim.observe.Counter;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A thread of a real program, in simulated time.
 *
 * <p>The real thread runs only inside one of this class's steps, from the answer to one call up to its next call. That call is
 * handled at the time that the thread has reached, which differs from the answer's only by its clock reads.
 */
final class Task implements LinuxMachine.Waiter {
    /** Calls on real files take no simulated time, except one in so many, so that a loop of them lets other threads run. */
    private static final int FREE_REAL_CALLS = 4096;

    final ProgramProcess process;
    final ThreadSignals signals;
    final Polling polling = new Polling();
    int tid;

    /** Where the thread's id is cleared when it exits, for pthread_join. */
    long clearTidAddress;

    private final Job job;
    private final LinuxMachine machine;
    private final Timer timer;
    private final long createdAt;
    private @Nullable RealThread real;
    private Runnable nextStep = () -> {};
    private @Nullable TaskCall call;
    private @Nullable Wait wait;
    private boolean turnDeferred;
    private boolean gone;
    private long activityAtResume;
    private long realCalls;
    private long asleepSince = Time.NEVER;
    private long slept;

    Task(ProgramProcess process, int tid, long signalMask) {
        this.process = process;
        this.tid = tid;
        job = process.job;
        machine = process.machine();
        timer = job.clock.timer(this::takeTurn);
        createdAt = machine.now();
        signals = new ThreadSignals(process.signals, signalMask);
        process.tasks.add(this);
        job.table.tasks.put(tid, this);
    }

    /** Gives a new program's first thread its turn. */
    void begin(RealThread thread) {
        adopt(thread);
        beginClone(thread);
    }

    void beginClone(RealThread thread) {
        real = thread;
        schedule(job.caller.timeFor(Cost.WAKE_UP), () -> answer(0));
    }

    /** Takes the thread of a program that has just been loaded. Its C library has stored the real id, which must not be seen. */
    void adopt(RealThread thread) {
        real = thread;
        clearTidAddress = thread.tidAddress();
        if (clearTidAddress != 0) {
            process.memory().writeInt(clearTidAddress, tid);
        }
    }

    RealThread real() {
        return requireNonNull(real);
    }

    /** The time that the thread has spent awake. */
    long cpuTime() {
        return Math.min(machine.now(), asleepSince) - createdAt - slept;
    }

    @Override
    public boolean wakeIfReady() {
        if (wait != null && wait.ready.getAsBoolean()) {
            endWait();
        }
        return wait == null;
    }

    /** Makes a waiting thread try its call again. */
    void wake() {
        if (wait != null) {
            machine.remove(this);
            endWait();
        }
    }

    void thaw() {
        if (turnDeferred) {
            turnDeferred = false;
            timer.arm(0);
        }
    }

    /** Takes the thread out of the simulation. After a crash the files that its call holds are not released. */
    void remove(boolean kernelSurvives) {
        gone = true;
        wait = null;
        timer.cancel();
        machine.remove(this);
        job.table.stopWaiting(this);
        job.table.futexes.forget(this);
        job.table.tasks.remove(tid);
        process.taskEnded(this);
        if (call != null && kernelSurvives) {
            call.dropFiles();
        }
    }

    private void schedule(long delay, Runnable step) {
        nextStep = step;
        timer.arm(delay);
    }

    private void takeTurn() {
        turnDeferred = process.isFrozen();
        if (!turnDeferred) {
            job.guard(nextStep);
        }
    }

    /** Handles what the real thread has stopped for, and goes on for as long as it only uses real files. */
    private void receive(RealThread.Request first) {
        for (RealThread.Request request = first; request != null; ) {
            RealThread.Request due = request;
            long ahead = request.time() * Time.NANOSECOND - machine.now();
            if (ahead > 0) {
                schedule(ahead, () -> receive(due));
                return;
            }
            job.heardFrom();
            request = request.kind() == RealThread.Kind.GONE ? processGone(request) : attempt(open(request));
        }
    }

    private RealThread.@Nullable Request processGone(RealThread.Request request) {
        job.output(2, real().loaderOutput());
        long code = request.args()[0];
        process.exit(code < 0 ? ExitStatus.killedBy(Signal.SIGKILL) : ExitStatus.exited((int) code));
        return null;
    }

    private TaskCall open(RealThread.Request request) {
        long changes = machine.changes();
        process.turnEnded();
        if (changes != machine.changes()) {
            polling.reset();
        }
        if (request.kind() != RealThread.Kind.SPIN || request.args()[0] == 0) {
            // The thread's own turn must not count as a change that another has made since it resumed.
            activityAtResume++;
            job.table.threadRan();
        }
        if (request.kind() == RealThread.Kind.SYSTEM_CALL) {
            job.app.ibDevice().node().recorder().count(Counter.PROGRAM_CALLS);
        }
        call = new TaskCall(this, request);
        return call;
    }

    /** Executes a call. If the real kernel finishes it, this returns the thread's next request. */
    private RealThread.@Nullable Request attempt(TaskCall current) {
        long result;
        try {
            result = dispatch(current);
        } catch (Wait cannotFinish) {
            await(current, cannotFinish);
            return null;
        } catch (SystemCallException failed) {
            result = -failed.errno();
        } catch (RdmaException failed) {
            result = -failed.errno().number();
        }
        if (gone || current.request.kind() == RealThread.Kind.FAULT) {
            return null;
        }
        if (current.request.kind() == RealThread.Kind.SYSTEM_CALL && !current.emptyPoll) {
            polling.reset();
            machine.memoryChanged();
        }
        TaskCall.Passed passed = current.passed;
        if (passed != null && !signals.isDeliverable() && ++realCalls % FREE_REAL_CALLS != 0) {
            current.dropFiles();
            return real().pass(resumeTime(), passed.number(), passed.args());
        }
        long answer = passed == null ? result : real().execute(passed.number(), passed.args());
        current.dropFiles();
        job.caller.charge(Cost.SYSTEM_CALL);
        schedule(job.caller.takeCharges(), () -> answer(answer));
        return null;
    }

    private long dispatch(TaskCall current) {
        switch (current.request.kind()) {
            case SYSTEM_CALL -> {
                return systemCall(current);
            }
            case POLL -> current.foundNothing(current.arg(0));
            case SPIN -> {
                if (current.isFirstAttempt() && activityAtResume == job.table.activity() && !signals.isDeliverable()) {
                    throw new Wait(Wait.Kind.SPINNING, () -> true, Time.NEVER);
                }
            }
            case FAULT -> fault(current.intArg(0));
            case HANDLER_RETURNED -> signals.setMask(current.arg(0));
            case YIELD, GONE -> {}
        }
        return 0;
    }

    private long systemCall(TaskCall current) {
        long number = current.request.number();
        Optional<SystemCall> known = SystemCall.of(number);
        ToLongFunction<Call> handler = known.map(machine::handler).orElse(null);
        if (handler == null) {
            throw current.unsupported(
                    "the system call " + known.map(SystemCall::toString).orElse("number " + number), ENOSYS);
        }
        machine.enter(process);
        return handler.applyAsLong(current);
    }

    private void fault(int signal) {
        if (signals.canHandleFault(signal)) {
            schedule(job.caller.timeFor(Cost.SYSTEM_CALL), () -> runHandler(signal, 0, false, 0));
        } else {
            process.die(signal);
        }
    }

    private void await(TaskCall current, Wait wanted) {
        SignalInfo signal = signals.takeForHandler();
        if (gone) {
            return;
        }
        if (signal != null) {
            job.table.futexes.forget(this);
            long result = interruptedResult(current);
            boolean restart = result == -EINTR
                    && wanted.kind == Wait.Kind.RESTARTABLE
                    && process.signals.action(signal.signal()).restarts();
            current.dropFiles();
            schedule(job.caller.timeFor(Cost.SYSTEM_CALL), () -> runHandler(signal, restart, result));
            return;
        }
        wait = wanted;
        if (wanted.isAsleep()) {
            asleepSince = machine.now();
            machine.addSleeper(this);
        } else {
            machine.addPoller(this);
        }
        if (wanted.kind == Wait.Kind.SPINNING) {
            job.table.addSpinning(this);
        }
        schedule(wanted.deadline == Time.NEVER ? Time.NEVER : Math.max(0, wanted.deadline - machine.now()), this::wake);
    }

    private static long interruptedResult(TaskCall current) {
        try {
            return current.interrupted.getAsLong();
        } catch (SystemCallException failed) {
            return -failed.errno();
        }
    }

    private void endWait() {
        boolean asleep = requireNonNull(wait).isAsleep();
        wait = null;
        job.table.stopWaiting(this);
        schedule(asleep ? job.caller.timeFor(Cost.WAKE_UP) : 0, this::attemptAgain);
    }

    private void attemptAgain() {
        slept += Math.max(0, machine.now() - asleepSince);
        asleepSince = Time.NEVER;
        TaskCall current = requireNonNull(call);
        current.beginAnotherAttempt();
        RealThread.Request next = attempt(current);
        if (next != null) {
            receive(next);
        }
    }

    /** Returns from the call, by way of a signal handler if one is due. */
    private void answer(long result) {
        if (result != -EINTR) {
            restoreMask();
        }
        SignalInfo signal = signals.takeForHandler();
        if (signal != null) {
            runHandler(signal, false, result);
        } else if (!gone && process.isFrozen()) {
            schedule(0, () -> answer(result));
        } else if (!gone) {
            restoreMask();
            receive(real().resume(resumeTime(), result));
        }
    }

    private void restoreMask() {
        if (call != null) {
            call.savedMask.ifPresent(signals::setMask);
        }
    }

    private void runHandler(SignalInfo signal, boolean restart, long result) {
        process.memory().real().write(real().scratch(), signal.toSiginfo().array());
        runHandler(signal.signal(), real().scratch(), restart, result);
    }

    private void runHandler(int signal, long info, boolean restart, long result) {
        long mask = call == null ? signals.mask() : call.savedMask.orElse(signals.mask());
        long address = signals.enterHandler(signal);
        polling.reset();
        receive(real().runHandler(resumeTime(), new RealThread.Handler(address, signal, info, mask, restart, result)));
    }

    private long resumeTime() {
        activityAtResume = job.table.activity();
        return machine.now() / Time.NANOSECOND;
    }
}
