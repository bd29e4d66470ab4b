package io.rdmasim.runner.cli;

import io.rdmasim.runner.cluster.ClusterFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "down", description = "Stop what 'up' started. The topics stay, for the next 'up'.")
final class DownCommand implements Callable<Integer> {
    @Option(names = "--dir", paramLabel = "DIR", description = "As given to 'up' (default .rdmasim).")
    private Path dir = ClusterFolder.DEFAULT;

    @Override
    public Integer call() throws IOException {
        System.out.println(
                new ClusterFolder(dir).stopCluster()
                        ? "stopped the cluster in " + dir
                        : "no cluster is running in " + dir);
        return ExitStatus.OK;
    }
}
