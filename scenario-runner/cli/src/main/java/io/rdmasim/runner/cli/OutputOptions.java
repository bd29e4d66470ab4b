package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.observe.Detail;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say what a run keeps, and where. */
final class OutputOptions {
    @Option(names = "--out", paramLabel = "DIR", description = "The run's folder (default runs/RUN_ID).")
    private @Nullable Path out;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Write the packets that hosts send, for Wireshark.")
    private @Nullable Path pcap;

    @Option(names = "--capture", paramLabel = "HOSTS", description = "Narrow --pcap to these hosts.")
    private @Nullable String capture;

    @Option(
            names = "--trace",
            paramLabel = "HOSTS",
            description = "Record every event of these hosts, ib_cm's tracepoints included.")
    private @Nullable String trace;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    private @Nullable OutputFile captureFile;

    /** Checks the folder and the capture's file, and writes nothing yet. */
    RunFolder folder(String runId, List<Path> inputs) {
        Outputs outputs = new Outputs(command, inputs);
        RunFolder folder = outputs.folder(out != null ? out : Path.of("runs", runId));
        captureFile = outputs.replacing("--pcap", pcap, ".pcap");
        return folder;
    }

    Detail detail(ScenarioFile file) {
        if (capture != null && pcap == null) {
            throw new BadInputException("--capture", "needs --pcap FILE");
        }
        BitSet captured = select(file, "--capture", capture);
        if (pcap != null && capture == null) {
            file.scenario().topology().hosts().forEach(host -> captured.set(host.id()));
        }
        return new Detail(select(file, "--trace", trace), captured);
    }

    RunOutput open(ScenarioFile file, RunFolder folder) throws IOException {
        return new RunOutput(file, folder, captureFile, false);
    }

    private static BitSet select(ScenarioFile file, String option, @Nullable String hosts) {
        BitSet selected = new BitSet();
        if (hosts != null) {
            file.selectors().hosts(Arguments.setting(option, hosts)).forEach(host -> selected.set(host.id()));
        }
        return selected;
    }
}
