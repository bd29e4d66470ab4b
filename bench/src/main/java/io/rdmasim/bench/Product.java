package io.rdmasim.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.RunFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The packaged rdmasim, run as a user runs it. */
record Product(Path launcher, Path scratch, String javaOptions) {
    /** A run whose expectations held. */
    record Run(Usage usage, JsonNode summary, long folderBytes) {
        double metric(String name) {
            return summary.path("metrics").required(name).asDouble();
        }
    }

    /** A broker and the services, which {@link #close} stops. */
    record Cluster(Product product, Path dir, String kafka, List<ProcessHandle> processes) implements AutoCloseable {
        Run run(String scenario) throws IOException, InterruptedException {
            return product.run(processes, scenario, "--kafka", kafka);
        }

        @Override
        public void close() throws IOException {
            product.builder("down", "--dir", dir.toString()).start().onExit().join();
        }
    }

    Product with(String options) {
        return new Product(launcher, scratch, options);
    }

    Run run(String scenario, String... options) throws IOException, InterruptedException {
        return run(List.of(), scenario, options);
    }

    Cluster up(String... options) throws IOException, InterruptedException {
        Path dir = Files.createTempDirectory(scratch, "cluster");
        command(Stream.concat(Stream.of("up", "--detach", "--free-ports", "--dir", dir.toString()), Stream.of(options))
                .toArray(String[]::new));
        JsonNode cluster = Json.read(dir.resolve("cluster.json"));
        return new Cluster(
                this,
                dir,
                cluster.path("kafka").asText(),
                cluster.findValues("pid").stream()
                        .flatMap(pid -> ProcessHandle.of(pid.asLong()).stream())
                        .toList());
    }

    Usage command(String... arguments) throws IOException, InterruptedException {
        return Usage.of(builder(arguments), scratch.resolve("command.log"), List.of());
    }

    /** What a command prints, whatever its exit status. */
    Path output(String... arguments) throws IOException, InterruptedException {
        Path file = Files.createTempFile(scratch, arguments[0], ".txt");
        builder(arguments)
                .redirectOutput(file.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor();
        return file;
    }

    static long bytesUnder(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            // Kafka's indexes are sparse files of a fixed size.
            return files.filter(file -> !file.toString().endsWith("index"))
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }

    private Run run(List<ProcessHandle> helpers, String scenario, String... options)
            throws IOException, InterruptedException {
        Path out = Files.createTempDirectory(scratch, "run");
        ProcessBuilder command = builder("run", scenario, "--out", out.toString());
        command.command().addAll(List.of(options));
        Usage usage = Usage.of(command, out.resolve("output.log"), helpers);
        return new Run(usage, Json.read(out.resolve(RunFolder.SUMMARY_FILE)), bytesUnder(out));
    }

    private ProcessBuilder builder(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(launcher.toString());
        builder.command().addAll(List.of(arguments));
        builder.environment().merge("JAVA_OPTS", javaOptions, (given, own) -> given + " " + own);
        return builder;
    }
}
