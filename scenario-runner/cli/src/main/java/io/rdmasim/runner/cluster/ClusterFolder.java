package io.rdmasim.runner.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.runtime.InfrastructureException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a local cluster keeps its topics, its logs and its description. The process that supervises it holds a lock
 * there.
 */
public final class ClusterFolder {
    public static final Path DEFAULT = Path.of(".rdmasim");

    private final Path dir;
    private final Ownership ownership;

    /** The shape of cluster.json. */
    record Description(String kafka, @Nullable String url, List<Entry> processes) {}

    record Entry(String role, long pid, String url) {}

    public ClusterFolder(Path dir) {
        this.dir = dir;
        ownership = new Ownership(dir);
    }

    /** Returns the path of cluster.json, which exists from when the cluster is ready until it stops. */
    public Path description() {
        return dir.resolve("cluster.json");
    }

    public Path log(String name) {
        return dir.resolve("logs").resolve(name + ".log");
    }

    /**
     * Makes this process the folder's supervisor, until the result is closed. Processes that a killed supervisor left
     * behind are stopped.
     */
    public Closeable claim() throws IOException {
        FileChannel lock;
        try {
            Files.createDirectories(dir.resolve("logs"));
            lock = FileChannel.open(lockFile(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw BadInputException.of(dir, e);
        }
        if (lock.tryLock() == null) {
            lock.close();
            throw new BadInputException(
                    dir.toString(),
                    ownership.isCopy()
                            ? "its files are links to those of a cluster that is up; copy them, or give another --dir"
                            : "a cluster is already up here; stop it with 'down', or give another --dir");
        }
        lock.truncate(0)
                .write(UTF_8.encode(Long.toString(ProcessHandle.current().pid())));
        stopOrphans();
        // If the folder is a copy, its ownership record is the original's, and 'down' would ignore this supervisor.
        ownership.clear();
        return lock;
    }

    /**
     * Stops the cluster, and returns whether anything was running. In a copy of a cluster's folder it stops nothing.
     */
    public boolean stopCluster() throws IOException {
        if (!Files.exists(lockFile()) || ownership.isCopy()) {
            return false;
        }
        boolean supervised = false;
        // The lock keeps a new 'up' out meanwhile. It is shared, so that another 'down' does not mistake it for a
        // supervisor's.
        try (FileChannel channel = FileChannel.open(lockFile(), StandardOpenOption.READ)) {
            FileLock lock = channel.tryLock(0, Long.MAX_VALUE, true);
            if (lock == null) {
                supervised = true;
                Processes.stop(List.of(supervisor()), Duration.ofSeconds(60));
                lock = channel.tryLock(0, Long.MAX_VALUE, true);
            }
            return (lock != null && stopOrphans()) || supervised;
        }
    }

    /** Returns the Java option that marks a process as this folder's. Only the supervisor may call this. */
    String newMark() throws IOException {
        return ownership.renew();
    }

    Path brokerSettings() {
        return dir.resolve("kafka.properties");
    }

    Path brokerData() {
        return dir.resolve("kafka");
    }

    Path lockFile() {
        return dir.resolve("supervisor.pid");
    }

    /**
     * Finds the process that holds the lock. The pid in the lock file may belong to another machine or container, so it is checked.
     */
    private ProcessHandle supervisor() throws IOException {
        return Optional.of(Files.readString(lockFile()).strip())
                .filter(pid -> pid.matches("\\d{1,18}"))
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
                .filter(process -> !process.equals(ProcessHandle.current()))
                .filter(process -> Ownership.hasOption(process, "-Drdmasim.home="))
                .orElseThrow(() -> new InfrastructureException("the cluster in " + dir
                        + " is up, but its processes cannot be seen from here; run 'down' where 'up' ran"));
    }

    private boolean stopOrphans() throws IOException {
        List<ProcessHandle> orphans = ownership.processes();
        Processes.stop(orphans, Duration.ofSeconds(15));
        Files.deleteIfExists(description());
        return !orphans.isEmpty();
    }
}
