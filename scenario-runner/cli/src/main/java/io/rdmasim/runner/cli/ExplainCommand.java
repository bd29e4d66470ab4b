package io.rdmasim.runner.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.analysis.explain.ConnectionFilter;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.local.replay.Connections;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "explain",
        description = "Say what went wrong in a run, and why. RUN may also be a capture, or a kernel's log or trace.",
        sortOptions = false)
final class ExplainCommand implements Callable<Integer> {
    @Mixin
    private RunArgument source;

    @Option(names = "--node", paramLabel = "N", description = "Only the failures that these hosts saw.")
    private @Nullable String node;

    @Option(
            names = "--connection",
            paramLabel = "HOST[/APP][/N]",
            description = "Only the failures of one client's connection, on both sides and through all its attempts.")
    private @Nullable String connection;

    @Option(names = "--all", description = "Every root cause and every way that it did harm, not only a screenful.")
    private boolean all;

    @Option(names = "--json", description = "All of it as JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        try (RunArgument argument = source;
                PrintWriter out = Arguments.standardOutput()) {
            Optional<Path> evidence = argument.otherFile();
            if (evidence.isPresent()) {
                Arguments.refuseIf(node != null, "--node", "is for a run; 'events --node' narrows a capture or a log");
                Arguments.refuseIf(connection != null, "--connection", "is for a run");
                new EvidenceOutput(evidence.get(), out).explain(json, all);
            } else {
                StoredRun run = argument.open();
                if (run.ending().isEmpty() && run.warnings().isEmpty()) {
                    Rdmasim.warn("this is not a whole run, so 'the end' is where its events stop");
                }
                BitSet nodes = Arguments.nodes(run.file(), "--node", node);
                if (connection == null) {
                    print(
                            run.explain(nodes::get),
                            run.ending().map(StoredRun.Ending::findings).orElse(List.of()),
                            out);
                } else {
                    ConnectionFilter filter = Connections.find(run, Arguments.setting("--connection", connection));
                    print(run.explainEvents(filter.and(event -> nodes.get(event.node()))), List.of(), out);
                }
            }
        }
        return ExitStatus.OK;
    }

    private void print(Explanation explanation, List<JsonNode> findings, PrintWriter out) throws IOException {
        if (json) {
            Map<String, Object> whole = ExplanationReport.json(explanation);
            whole.put("findings", findings);
            out.println(Json.pretty(whole));
            return;
        }
        if (explanation.failures() > 0 || findings.isEmpty()) {
            ExplanationReport.lines(explanation, all).forEach(out::println);
        }
        findings.forEach(finding -> out.printf(
                "%nfinding %s: %s%n",
                finding.path("kind").asText(), finding.path("message").asText()));
    }
}
