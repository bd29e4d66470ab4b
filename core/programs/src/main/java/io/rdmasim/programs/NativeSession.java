package io.rdmasim.programs;

import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.linux.RealThread;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The real processes of one shard. Only one of their threads is ever being born, so they share one listening socket. */
final class NativeSession implements Launcher.Session {
    /** A process that is forked while an executable is open for writing makes that executable "busy". */
    private static final Object SPAWNING = new Object();

    final @Nullable Path postMortem;
    final Consumer<Path> loaded;

    private final Set<NativeProcess> processes = ConcurrentHashMap.newKeySet();
    private @Nullable ShimListener listener;
    private boolean closed;
    private int started;

    NativeSession(@Nullable Path postMortem, Consumer<Path> loaded) {
        this.postMortem = postMortem;
        this.loaded = loaded;
    }

    @Override
    public RealThread start(Command command, String label) {
        Path executable = Executables.find(command.executable());
        Executables.refusal(executable).ifPresent(reason -> {
            throw new ProgramException(command.executable() + " " + reason);
        });
        try {
            ShimListener shim = listener();
            JobFolder folder = new JobFolder(shim.folder(), started++, label, command, executable);
            Process child;
            synchronized (SPAWNING) {
                child = folder.launch(Boolean.getBoolean(NativeLauncher.REQUIRE_NAMESPACE_PROPERTY))
                        .start();
            }
            NativeProcess process = add(new NativeProcess(this, folder, child.pid(), child));
            folder.hold(shim.accept(child::isAlive));
            loaded.accept(executable);
            return process.awaitProgram();
        } catch (IOException e) {
            throw new ProgramException("cannot start " + command.executable() + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        ShimListener shim;
        synchronized (this) {
            closed = true;
            shim = listener;
        }
        processes.forEach(NativeProcess::sendKill);
        processes.forEach(NativeProcess::kill);
        if (shim != null) {
            shim.close();
        }
    }

    NativeProcess add(NativeProcess process) {
        processes.add(process);
        synchronized (this) {
            if (!closed) {
                return process;
            }
        }
        process.kill();
        throw new ProgramException("the run has ended");
    }

    void remove(NativeProcess process) {
        processes.remove(process);
    }

    synchronized ShimListener listener() throws IOException {
        if (closed) {
            throw new ProgramException("the run has ended");
        }
        if (listener == null) {
            synchronized (SPAWNING) {
                listener = new ShimListener();
            }
        }
        return listener;
    }
}
