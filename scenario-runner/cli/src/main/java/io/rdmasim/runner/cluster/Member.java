package io.rdmasim.runner.cluster;

import static java.util.Objects.requireNonNull;

import io.rdmasim.kafka.BusSettings;
import io.rdmasim.kafka.Deadline;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One process of a local cluster, through all its restarts. */
final class Member {
    private static final Duration RECENT = Duration.ofMinutes(1);
    private static final int MOST_RECENT_STARTS = 4;

    private final String role;
    private final String url;
    private final Path log;
    private final List<String> command;
    private final Map<String, String> environment;
    private final List<Deadline> starts = new ArrayList<>();
    private @Nullable Process process;

    Member(String role, String url, Path log, List<String> command, Map<String, String> environment) {
        this.role = role;
        this.url = url;
        this.log = log;
        this.command = command;
        this.environment = new TreeMap<>(environment);
    }

    String role() {
        return role;
    }

    String url() {
        return url;
    }

    Path log() {
        return log;
    }

    Process process() {
        return requireNonNull(process);
    }

    /**
     * Starts the process, and logs the command so that a user can repeat it. {@code mark} is the Java option by which
     * {@link Ownership} recognises the process.
     */
    void start(String mark) throws IOException {
        String settings =
                environment.entrySet().stream().map(variable -> variable + " ").collect(Collectors.joining());
        Files.writeString(
                log,
                "$ " + settings + String.join(" ", command) + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        // A user's Kafka settings are meant for another cluster, and must not apply to the local broker.
        builder.environment().remove(BusSettings.VARIABLE);
        builder.environment().putAll(environment);
        // The mark goes first, because Java can read only the start of another process's command line.
        builder.environment().merge("JAVA_OPTS", mark, (given, added) -> added + " " + given);
        starts.add(new Deadline(RECENT));
        process = builder.start();
    }

    boolean keepsDying() {
        starts.removeIf(Deadline::hasPassed);
        return starts.size() >= MOST_RECENT_STARTS;
    }

    /** Returns the last line of the process's log that reports a storage error, such as a full disk. */
    Optional<String> storageError() {
        try (Stream<String> lines = Files.lines(log, StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.matches(
                            ".*(No space left on device|Disk quota exceeded|File too large|Read-only file system).*"))
                    .reduce((earlier, later) -> later);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    Stream<ProcessHandle> handle() {
        return Stream.ofNullable(process).map(Process::toHandle);
    }
}
