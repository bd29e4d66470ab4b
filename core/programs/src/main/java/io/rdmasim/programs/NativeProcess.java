package io.rdmasim.programs;

import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.linux.RealMemory;
import io.rdmasim.sim.linux.RealProcess;
import io.rdmasim.sim.linux.RealThread;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A real process, through all the programs that it executes. */
final class NativeProcess implements RealProcess {
    /** The status of a program whose libraries cannot be loaded. */
    private static final int LOADER_FAILED = 127;

    /** The address space of a process whose program was never loaded. */
    private static final RealMemory NO_MEMORY = new RealMemory() {
        @Override
        public int read(long address, byte[] into) {
            return 0;
        }

        @Override
        public int write(long address, byte[] bytes) {
            return 0;
        }

        @Override
        public boolean isOpen() {
            return false;
        }

        @Override
        public Optional<String> sharedIdentity(long address) {
            return Optional.empty();
        }
    };

    private final NativeSession session;
    private final JobFolder folder;
    private final long pid;
    private final Path proc;
    private final Optional<ProcessHandle> handle;

    /** Null unless the process is the JVM's own child. */
    private final @Nullable Process child;

    private final Set<ShimConnection> threads = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean killed = new AtomicBoolean();
    private volatile @Nullable ProcMemory memory;

    NativeProcess(NativeSession session, JobFolder folder, long pid, @Nullable Process child) {
        this.session = session;
        this.folder = folder;
        this.pid = pid;
        this.child = child;
        proc = Path.of("/proc", Long.toString(pid));
        handle = ProcessHandle.of(pid);
        folder.processStarted();
    }

    /** Waits until a program that is being loaded has reached the shim, or has failed to. */
    RealThread awaitProgram() {
        threads.forEach(ShimConnection::close);
        threads.clear();
        closeMemory();
        RealThread thread = awaitThread();
        if (thread == null) {
            int code = child == null ? LOADER_FAILED : child.onExit().join().exitValue();
            return new UnloadedThread(this, code, loaderOutput());
        }
        ProcMemory loaded = new ProcMemory(pid);
        memory = loaded;
        loaded.mappings().stream()
                .filter(mapping ->
                        mapping.permissions().contains("x") && mapping.path().startsWith("/"))
                .forEach(mapping -> reportLoaded(Path.of(mapping.path())));
        return thread;
    }

    /** Waits for the thread that a clone has just made, in this process or, if {@code newPid} is not 0, in that new one. */
    RealThread awaitClone(long newPid) {
        NativeProcess owner = newPid == 0 ? this : session.add(new NativeProcess(session, folder, newPid, null));
        RealThread thread = owner.awaitThread();
        if (thread == null) {
            loaderOutput();
            throw new ProgramException("a new thread of the program has died before it could be intercepted");
        }
        if (owner != this) {
            owner.memory = new ProcMemory(newPid);
        }
        return thread;
    }

    void threadEnded(ShimConnection thread) {
        threads.remove(thread);
        thread.close();
    }

    /** The process is about to map code from one of its descriptors, as dlopen does. */
    void mapsCode(int descriptor) {
        try {
            reportLoaded(Files.readSymbolicLink(proc.resolve("fd/" + descriptor)));
        } catch (IOException notOpen) {
            // The mapping will fail too.
        }
    }

    byte[] loaderOutput() {
        try {
            return folder.takeLoaderOutput();
        } catch (IOException e) {
            throw new ProgramException("the program's folder has been damaged: " + e.getMessage(), e);
        }
    }

    @Override
    public long pid() {
        return pid;
    }

    @Override
    public RealMemory memory() {
        return Objects.requireNonNullElse(memory, NO_MEMORY);
    }

    @Override
    public String realPath(String path) {
        return JobFolder.realPath(path);
    }

    @Override
    public String programPath(String realPath) {
        return folder.programPath(realPath);
    }

    @Override
    public Optional<String> refusal(String realPath) {
        try {
            return Executables.refusal(proc.resolve("cwd").resolve(realPath.replaceFirst("^/proc/self/", proc + "/")));
        } catch (InvalidPathException e) {
            return Optional.of("has a name that the simulator's locale cannot spell");
        }
    }

    @Override
    public List<String> withShim(List<String> environment) {
        return JobFolder.withShim(environment);
    }

    @Override
    public void beforeCoreDump(int signal) {
        if (session.postMortem != null) {
            PostMortem.write(session.postMortem, folder, pid, signal);
        }
    }

    void sendKill() {
        handle.ifPresent(ProcessHandle::destroyForcibly);
    }

    @Override
    public void kill() {
        if (killed.compareAndSet(false, true)) {
            sendKill();
            closeMemory();
            threads.forEach(ShimConnection::awaitEnd);
            folder.processEnded();
            session.remove(this);
        }
    }

    private @Nullable RealThread awaitThread() {
        try {
            ShimConnection connection = session.listener().accept(this::isAlive);
            if (connection == null) {
                return null;
            }
            threads.add(connection);
            ShimConnection.Received hello = connection.receive();
            if (hello == null) {
                return null;
            }
            if (hello.kind() != ShimConnection.HELLO
                    || hello.value() != ShimConnection.PROTOCOL_VERSION
                    || hello.args()[0] != pid) {
                throw new ProgramException("a process has connected that is not the one which was started");
            }
            return new NativeThread(this, connection, hello.args()[1], hello.args()[2]);
        } catch (IOException e) {
            throw new ProgramException("cannot talk to a program: " + e.getMessage(), e);
        }
    }

    /** A process that has ended has no executable, even while nobody has reaped it. */
    private boolean isAlive() {
        return Files.exists(proc.resolve("exe"));
    }

    private void reportLoaded(Path file) {
        if (!folder.isPrivate(file) && Files.isRegularFile(file)) {
            session.loaded.accept(file);
        }
    }

    private void closeMemory() {
        ProcMemory open = memory;
        if (open != null) {
            open.close();
        }
    }
}
