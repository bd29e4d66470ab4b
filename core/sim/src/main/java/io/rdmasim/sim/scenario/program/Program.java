package io.rdmasim.sim.scenario.program;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.keys.ShellWords;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.JobObserver;
import io.rdmasim.sim.linux.Launcher;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The real program that an app runs on one host.
 *
 * @param app the app's place in the scenario
 * @param respawn how long after a failure the program is started again, or {@link Time#NEVER}
 * @param observer hears all that the program does, byte for byte, beside the run's record
 */
public record Program(
        int app,
        String name,
        Command command,
        long respawn,
        @Nullable JobObserver observer) implements Function<AppContext, App> {
    /** Lets the programs on an adapter's machine start through the session of its shard. */
    public static void connect(Hca adapter, Launcher.Session session) {
        adapter.install(device -> device.module(Launcher.Session.class, unused -> session));
    }

    @Override
    public App apply(AppContext context) {
        AppProcess process = (AppProcess) context;
        return new ProgramApp(
                process, process.ibDevice().module(Launcher.Session.class, unused -> NoLauncher.INSTANCE), this);
    }

    /** The command as a shell would take it. */
    public String commandLine() {
        return ShellWords.join(command.arguments());
    }
}
