package io.rdmasim.runner.cluster;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.run.RunIds;
import io.rdmasim.kafka.BrokerFiles;
import io.rdmasim.runtime.recorded.RecordedRun;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The runs in the folder of a local cluster that is not running. Reading them changes nothing in the folder. */
public final class StoppedCluster {
    private final Path dir;
    private final BrokerFiles topics;

    /** Throws if the cluster is running. */
    public StoppedCluster(Path dir) {
        this.dir = dir;
        ClusterFolder folder = new ClusterFolder(dir);
        topics = new BrokerFiles(folder.brokerData());
        // The broker outlives an 'up' that was killed, so its own lock counts too.
        if (isLocked(folder.lockFile()) || isLocked(topics.lockFile())) {
            throw new BadInputException(
                    dir.toString(),
                    "this cluster is running; give --kafka %s in place of its folder, or stop it with 'down --dir %s'"
                            .formatted(addressOf(folder), dir));
        }
    }

    /** Whether this is the folder of a cluster, running or not. */
    public static boolean isClusterFolder(Path dir) {
        return new BrokerFiles(new ClusterFolder(dir).brokerData()).exist();
    }

    /** Whether this is the folder in which a cluster's broker keeps its topics. */
    public static boolean isBrokerFolder(Path dir) {
        return new BrokerFiles(dir).exist();
    }

    public List<String> runIds() {
        return topics.runIds();
    }

    /** Opens the run that an id, or the start of one, means. */
    public RecordedRun open(String given) {
        List<String> ids = runIds();
        return topics.openRun(RunIds.complete(given, ids)
                .orElseThrow(() -> new BadInputException(
                        dir.toString(), "the cluster holds no run '" + given + "'" + Spelling.hint(given, ids))));
    }

    /** Opens the cluster's run. Throws unless it has just one. */
    public RecordedRun openOnlyRun() {
        List<String> ids = runIds();
        if (ids.size() != 1) {
            throw new BadInputException(
                    dir.toString(),
                    ids.isEmpty()
                            ? "the cluster holds no run"
                            : "the cluster holds %s runs; name one as %s: %s"
                                    .formatted(ids.size(), dir.resolve("ID"), RunIds.list(ids)));
        }
        return topics.openRun(ids.get(0));
    }

    /** The lock is given back at once, so that reading never keeps a cluster from starting. */
    private static boolean isLocked(Path file) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
            return channel.tryLock(0, Long.MAX_VALUE, true) == null;
        } catch (NoSuchFileException e) {
            return false;
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    private static String addressOf(ClusterFolder folder) {
        try {
            return Json.read(folder.description()).path("kafka").asText("HOST:PORT");
        } catch (IOException notReadyYet) {
            return "HOST:PORT";
        }
    }
}
