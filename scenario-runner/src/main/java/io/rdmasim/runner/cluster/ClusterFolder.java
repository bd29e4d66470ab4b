package io.rdmasim.runner.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a local cluster keeps its topics, its logs and its description. The process that supervises it holds a lock there. */
public final class ClusterFolder {
    public static final Path DEFAULT = Path.of(".rdmasim");

    private final Path dir;

    /** The shape of cluster.json. */
    record Description(String kafka, @Nullable String url, List<Entry> processes) {}

    record Entry(String role, long pid, String url) {}

    public ClusterFolder(Path dir) {
        this.dir = dir;
    }

    /** There from when the cluster is ready until it stops. */
    public Path description() {
        return dir.resolve("cluster.json");
    }

    public Path log(String name) {
        return dir.resolve("logs").resolve(name + ".log");
    }

    /** Makes this process the folder's supervisor, until the result is closed. What a killed supervisor left running is stopped. */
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
                    dir.toString(), "a cluster is already up here; stop it with 'down', or give another --dir");
        }
        lock.truncate(0)
                .write(UTF_8.encode(Long.toString(ProcessHandle.current().pid())));
        stopOrphans();
        return lock;
    }

    /** Returns whether anything was running. */
    public boolean stopCluster() throws IOException {
        if (!Files.exists(lockFile())) {
            return false;
        }
        boolean supervised;
        try (FileChannel lock = FileChannel.open(lockFile(), StandardOpenOption.WRITE)) {
            supervised = lock.tryLock() == null;
        }
        if (supervised) {
            Processes.stop(
                    ProcessHandle.of(Long.parseLong(Files.readString(lockFile()))).stream()
                            .toList(),
                    Duration.ofSeconds(60));
        }
        return stopOrphans() || supervised;
    }

    Path brokerSettings() {
        return dir.resolve("kafka.properties");
    }

    Path brokerData() {
        return dir.resolve("kafka");
    }

    private Path lockFile() {
        return dir.resolve("supervisor.pid");
    }

    private boolean stopOrphans() throws IOException {
        if (!Files.exists(description())) {
            return false;
        }
        // A pid may have been given to another process since. Start times are known only to about a second.
        Instant written = Files.getLastModifiedTime(description()).toInstant().plusSeconds(2);
        List<ProcessHandle> orphans = Json.read(description()).findValues("pid").stream()
                .flatMap(pid -> ProcessHandle.of(pid.asLong()).stream())
                .filter(process -> process.info().commandLine().orElse("").contains("-Drdmasim.home=")
                        && process.info().startInstant().orElse(Instant.MAX).isBefore(written))
                .toList();
        Processes.stop(orphans, Duration.ofSeconds(15));
        Files.delete(description());
        return !orphans.isEmpty();
    }
}
