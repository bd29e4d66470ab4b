package io.rdmasim.runner.cluster;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One process of a local cluster, through all its restarts. */
final class Member {
    private final String role;
    private final String url;
    private final Path log;
    private final List<String> command;
    private final Map<String, String> environment;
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

    /** The log says how, so that the process can be started by hand too. */
    void start() throws IOException {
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
        builder.environment().putAll(environment);
        process = builder.start();
    }

    Stream<ProcessHandle> handle() {
        return Stream.ofNullable(process).map(Process::toHandle);
    }
}
