package io.rdmasim.kafka;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.runtime.recorded.RecordSource;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.recorded.RunLog;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The runs in the data folder of a single broker that is not running. They are read straight from its files, and nothing
 * there is written. Starting a broker on the folder would change it, and would take seconds.
 */
public final class BrokerFiles {
    private static final String PREFIX = BusSettings.DEFAULT.prefix();

    /** A broker writes each partition's high watermark here, every few seconds and when it stops. */
    private static final String WATERMARKS = "replication-offset-checkpoint";

    private final Path dir;

    public BrokerFiles(Path dir) {
        this.dir = dir;
    }

    /** Whether a broker has ever kept its data in this folder. */
    public boolean exist() {
        return Files.isDirectory(dir.resolve("__cluster_metadata-0"));
    }

    /** A running broker holds a lock on this file. */
    public Path lockFile() {
        return dir.resolve(".lock");
    }

    /** Lists the runs by id. A partition's folder is named TOPIC-NUMBER, and gets a longer name when it is deleted. */
    public List<String> runIds() {
        try (Stream<Path> folders = Files.list(dir)) {
            return folders.map(folder -> String.valueOf(folder.getFileName()))
                    .filter(name -> name.endsWith("-0"))
                    .flatMap(name -> RunTopics.idIn(PREFIX, name.substring(0, name.length() - "-0".length())).stream())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw BadInputException.of(dir, e);
        }
    }

    /** Opens one of the {@link #runIds}. */
    public RecordedRun openRun(String runId) {
        return new RecordedRun(new Log(dir, new RunTopics(runId), watermarks()));
    }

    /** Returns the offset up to which each partition is known to have been stored, by the name of its folder. */
    private Map<String, Long> watermarks() {
        Path file = dir.resolve(WATERMARKS);
        if (!Files.exists(file)) {
            return Map.of();
        }
        return Pattern.compile("(?m)^(\\S+) (\\d+) (\\d{1,18})$")
                .matcher(TextFiles.read(file))
                .results()
                .collect(Collectors.toMap(
                        line -> line.group(1) + "-" + line.group(2), line -> Long.parseLong(line.group(3)), Math::max));
    }

    private record Log(Path dir, RunTopics topics, Map<String, Long> watermarks) implements RunLog {
        @Override
        public String runId() {
            return topics.runId();
        }

        @Override
        public RecordSource read(Partition partition) {
            String name = topics.onKafka(partition).toString();
            return new SegmentReader(dir.resolve(name), watermarks.getOrDefault(name, 0L));
        }

        @Override
        public String nameOf(Partition partition) {
            return dir.resolve(topics.onKafka(partition).toString()).toString();
        }

        @Override
        public void close() {}
    }
}
