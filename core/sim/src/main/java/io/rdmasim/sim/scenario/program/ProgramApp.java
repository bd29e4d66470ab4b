package io.rdmasim.sim.scenario.program;

import io.rdmasim.api.App;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.linux.JobObserver;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.linux.task.Job;
import io.rdmasim.sim.observe.ProgramCounter;
import io.rdmasim.sim.observe.Recorder;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Runs a real program for as long as its app lives, and records what it does. */
final class ProgramApp implements App, JobObserver, AppProcess.Dependent {
    private final AppProcess process;
    private final Launcher.Session session;
    private final Program program;
    private final Recorder recorder;
    private final ProgramOutput output;

    /** What has been reported as not simulated, so that a program which is started again does not repeat it. */
    private final Set<String> unsupported = new TreeSet<>();

    private long startedAt;
    private boolean running;

    ProgramApp(AppProcess process, Launcher.Session session, Program program) {
        this.process = process;
        this.session = session;
        this.program = program;
        recorder = process.ibDevice().node().recorder();
        output = new ProgramOutput(
                line -> recorder.emit(new AppEvent.Print(recorder.now(), recorder.node(), program.app(), line)));
    }

    @Override
    public void start() {
        process.attach(this);
        launch();
    }

    @Override
    public void output(int stream, byte[] bytes) {
        output.write(stream, bytes);
        notifyObserver(observer -> observer.output(stream, bytes));
    }

    @Override
    public void unsupported(String what) {
        if (unsupported.add(what)) {
            recorder.emit(new EvidenceEvent.NotSimulated(
                    recorder.now(), recorder.node(), program.app(), program.name(), what));
            notifyObserver(observer -> observer.unsupported(what));
        }
    }

    @Override
    public void ended(ExitStatus status) {
        stopped();
        count(status.isSuccess() ? ProgramCounter.SUCCEEDED : ProgramCounter.FAILED, 1);
        recorder.emit(new ProgramEvent.Exited(
                recorder.now(),
                recorder.node(),
                program.app(),
                program.name(),
                status.code(),
                status.signal(),
                startedAt,
                output.takeLastError()));
        process.programConnections().programEnded(status.isSuccess());
        notifyObserver(observer -> observer.ended(status));
        if (!status.isSuccess() && program.respawn() != Time.NEVER) {
            process.newTimer(this::launch).arm(program.respawn());
        }
    }

    /** Does nothing, because the process pauses the job directly, and also the timer that starts the next one. */
    @Override
    public void setPaused(boolean paused) {}

    @Override
    public void kill(boolean kernelSurvives) {
        if (running) {
            stopped();
        }
    }

    private void launch() {
        startedAt = recorder.now();
        running = true;
        count(ProgramCounter.STARTED, 1);
        count(ProgramCounter.RUNNING, 1);
        recorder.emit(new ProgramEvent.Started(
                startedAt, recorder.node(), program.app(), program.name(), program.commandLine()));
        Job.start(process, program.name(), session, program.command(), this);
    }

    private void stopped() {
        running = false;
        count(ProgramCounter.RUNNING, -1);
        output.flush();
    }

    private void count(ProgramCounter counter, int change) {
        recorder.observer().tally().add(counter.metric(program.name()), change);
    }

    private void notifyObserver(Consumer<JobObserver> callback) {
        Optional.ofNullable(program.observer()).ifPresent(callback);
    }
}
