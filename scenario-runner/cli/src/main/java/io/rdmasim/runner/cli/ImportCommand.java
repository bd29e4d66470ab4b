package io.rdmasim.runner.cli;

import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.RunImport;
import io.rdmasim.runtime.recorded.ExportFile;
import io.rdmasim.runtime.recorded.RecordedRun;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "import", description = "Load an exported run into a broker.", sortOptions = false)
final class ImportCommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "As 'export' wrote it.")
    private Path file;

    @Mixin
    private BrokerOptions broker;

    @Option(names = "--id", paramLabel = "RUN_ID", description = "Under this id in place of its own.")
    private @Nullable String id;

    @Override
    public void run() {
        try (RecordedRun run = ExportFile.open(file);
                Bus bus = broker.connect()) {
            String chosen = id == null ? run.id() : id;
            RunImport.load(run, bus, chosen);
            System.out.println(chosen);
        }
    }
}
