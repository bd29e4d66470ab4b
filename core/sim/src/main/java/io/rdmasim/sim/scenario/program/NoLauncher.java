package io.rdmasim.sim.scenario.program;

import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.linux.RealThread;

/** The launcher that every scenario begins with. It refuses, so that nothing starts unless a caller allows it. */
public enum NoLauncher implements Launcher, Launcher.Session {
    INSTANCE;

    @Override
    public Session open() {
        return this;
    }

    @Override
    public RealThread start(Command command, String label) {
        throw new ProgramException(
                "real programs are not allowed here, so '" + command.executable() + "' is not started");
    }

    @Override
    public void close() {}
}
