package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.linux.JobObserver;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.linux.RealThread;
import io.rdmasim.sim.linux.fs.Terminal;
import io.rdmasim.sim.observe.AppWatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A real program on a machine, with all the processes that it forks. Faults on its app act on all of them. */
public final class Job {
    /** A program can make up ever new things that are not simulated, so the user is told of only so many. */
    private static final int MAX_NOTICES = 32;

    final TaskTable table;
    final AppProcess app;
    final Command command;
    final Clock clock;
    final KernelCaller caller;

    private final String appName;
    private final JobObserver observer;
    private final AppWatch watch;
    private final AppProcess.Dependent faults = new Faults();
    private final List<ProgramProcess> processes = new ArrayList<>();
    private final Set<String> notices = new TreeSet<>();
    private @Nullable ProgramProcess leader;
    private @Nullable ExitStatus status;

    private Job(AppProcess app, String appName, Command command, JobObserver observer) {
        this.app = app;
        this.appName = appName;
        this.command = command;
        this.observer = observer;
        IbDevice home = app.ibDevice();
        table = TaskTable.of(app);
        clock = new Clock(home.node(), appName);
        caller = new KernelCaller(table.machine.clock(), home.cpu(), app.thread());
        watch = home.node().recorder().observer().apps();
    }

    /** Starts a program, from one of the app's callbacks. */
    public static void start(
            AppProcess app, String appName, Launcher.Session session, Command command, JobObserver observer) {
        Job job = new Job(app, appName, command, observer);
        if (job.table.isFull()) {
            throw new ProgramException(
                    "a machine can run at most " + TaskTable.MAX_TASKS + " threads of real programs");
        }
        RealThread thread = session.start(command, app.hostName() + "-" + appName);
        ProgramProcess first = new ProgramProcess(job, null, thread.process());
        job.leader = first;
        for (int stream = 1; stream <= 2; stream++) {
            first.descriptors().put(stream, new Terminal(first.machine(), stream, observer), false);
        }
        app.attach(job.faults);
        new Task(first, first.pid(), 0).begin(thread);
    }

    /** Runs a step of a thread. If that throws, or the real thread never makes its next call, the run ends. */
    void guard(Runnable step) {
        AppWatch.Call call = heardFrom();
        try {
            step.run();
        } catch (RuntimeException thrown) {
            watch.failed(new AppWatch.Failure(call, thrown));
            clock.stop();
        } finally {
            watch.leave();
        }
    }

    /** Restarts the watchdog's count, since a real thread has made a call. */
    AppWatch.Call heardFrom() {
        AppWatch.Call call = new AppWatch.Call(app.ibDevice().node().id(), app.hostName(), appName, clock.now(), true);
        watch.enter(call);
        return call;
    }

    /** Stops the watchdog's count for the rest of the step. */
    void unwatch() {
        watch.leave();
    }

    void output(int stream, byte[] bytes) {
        if (bytes.length > 0) {
            observer.output(stream, bytes);
        }
    }

    void unsupported(String what) {
        if (notices.size() < MAX_NOTICES && notices.add(what)) {
            observer.unsupported(what);
        }
    }

    void add(ProgramProcess process) {
        processes.add(process);
    }

    void ended(ProgramProcess process, ExitStatus how) {
        processes.remove(process);
        status = process == leader ? how : status;
        if (status != null && (processes.isEmpty() || !status.isSuccess())) {
            app.detach(faults);
            faults.kill(true);
            observer.ended(status);
        }
    }

    private final class Faults implements AppProcess.Dependent {
        @Override
        public void setPaused(boolean paused) {
            processes.forEach(ProgramProcess::thaw);
        }

        @Override
        public void kill(boolean kernelSurvives) {
            clock.stop();
            processes.forEach(process -> process.destroy(kernelSurvives));
            processes.clear();
        }
    }
}
