package io.rdmasim.runner.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.programs.ProgramDirs;
import io.rdmasim.formats.programs.ProgramFiles;
import io.rdmasim.kafka.Deadline;
import io.rdmasim.runner.cluster.ClusterFolder;
import io.rdmasim.runner.cluster.ClusterPlan;
import io.rdmasim.runner.cluster.Installation;
import io.rdmasim.runner.cluster.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "up",
        description = "Start a broker and the four services as local processes, and keep them running.",
        sortOptions = false)
final class UpCommand implements Callable<Integer> {
    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "For the topics, the logs and cluster.json (default .rdmasim).")
    private Path dir = ClusterFolder.DEFAULT;

    @Mixin
    private ServiceCounts services;

    @Mixin
    private ClasspathOption classpath;

    @Option(
            names = ProgramsOption.OPTION,
            description = "Let the services start real programs from PATH and the working folder, unless $"
                    + ProgramDirs.VARIABLE + " names the folders.")
    private boolean allowPrograms;

    @Option(names = "--free-ports", description = "Take any free ports, in place of 9092 and 8080 upward.")
    private boolean freePorts;

    @Option(names = "--detach", description = "Return once the cluster is ready; 'down' stops it.")
    private boolean detach;

    @Override
    public Integer call() throws IOException {
        if (detach) {
            return startDetached();
        }
        try (LocalCluster cluster = new LocalCluster(
                dir, new ClusterPlan(services.byRole(), freePorts, true, classpath.forServices(), programDirs()))) {
            cluster.start();
            describe(new ClusterFolder(dir));
            System.err.println("ready; Ctrl-C stops it");
            cluster.awaitEnd();
        }
        return ExitStatus.OK;
    }

    /** Runs this command again in the background, and waits for it to be ready or to fail. */
    private int startDetached() throws IOException {
        ClusterFolder folder = new ClusterFolder(dir);
        // Refuses a cluster that is already up, and clears away the description of a dead one.
        folder.claim().close();
        List<String> command = new ArrayList<>(List.of(Installation.script("rdmasim-detach"), "up", "--dir=" + dir));
        command.addAll(services.asArguments());
        command.add("--classpath=" + classpath.forServices());
        if (allowPrograms) {
            command.add(ProgramsOption.OPTION);
        }
        if (freePorts) {
            command.add("--free-ports");
        }
        Path log = folder.log("up");
        Process supervisor = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        System.err.println("starting the cluster in " + dir);
        while (!Files.exists(folder.description())) {
            if (!supervisor.isAlive()) {
                System.err.print(Files.readString(log));
                return supervisor.exitValue() == ExitStatus.BAD_INPUT
                        ? ExitStatus.BAD_INPUT
                        : ExitStatus.INFRASTRUCTURE;
            }
            Deadline.pause();
        }
        describe(folder);
        return ExitStatus.OK;
    }

    private ProgramDirs programDirs() {
        ProgramDirs given = ProgramDirs.parse(System.getenv().getOrDefault(ProgramDirs.VARIABLE, ""));
        return allowPrograms && given.folders().isEmpty()
                ? new ProgramDirs(Stream.concat(
                                ProgramFiles.searchPath().stream(),
                                Stream.of(Path.of("").toAbsolutePath()))
                        .distinct()
                        .toList())
                : given;
    }

    private void describe(ClusterFolder folder) throws IOException {
        JsonNode cluster = Json.read(folder.description());
        for (JsonNode process : cluster.path("processes")) {
            System.out.printf(
                    Locale.ROOT,
                    "%-16s %-24s pid %d%n",
                    process.path("role").asText(),
                    process.path("url").asText(),
                    process.path("pid").asLong());
        }
        System.out.println("run on it with: rdmasim run SCENARIO --kafka "
                + cluster.path("kafka").asText());
        if (!programDirs().folders().isEmpty()) {
            Rdmasim.warn(
                    "whoever can reach the broker, as every user of this machine can, may start programs as you from "
                            + programDirs());
        }
    }
}
