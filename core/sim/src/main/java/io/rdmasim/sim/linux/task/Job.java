package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.JobObserver;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.linux.ProgramException;

/** A real program on a machine, with all the processes that it forks. Faults on its app act on all of them. */
public final class Job {
    private Job() {}

    /** Starts a program, from one of the app's callbacks. */
    public static void start(
            AppProcess app, String appName, Launcher.Session session, Command command, JobObserver observer) {
        throw new ProgramException("real programs cannot be started yet");
    }
}
