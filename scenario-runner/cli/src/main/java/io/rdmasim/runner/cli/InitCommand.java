package io.rdmasim.runner.cli;

import io.rdmasim.formats.Json;
import io.rdmasim.formats.topology.TopologyFile;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.runner.cluster.Installation;
import io.rdmasim.sim.fabric.Topology;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "init", description = "Print or write a commented scenario to start from.", sortOptions = false)
final class InitCommand implements Callable<Integer> {
    private static final int MOST_CLIENTS = 32;

    /**
     * Set where the installation is in a container, which an editor cannot see. It names the schema's place among the
     * mounted folders of the user's checkout.
     */
    private static final String SCHEMA_VARIABLE = "RDMASIM_SCHEMA";

    private static final String WIRE = "wire                # realistic links; 'coarse' makes a run over Kafka fast";
    private static final String COARSE =
            "coarse              # 1 ms host links, which suit Kafka; 'wire' has realistic ones";

    private static final String STARTER = """
            # yaml-language-server: $schema=%s
            # Clients hold connections to a server. The server restarts, and then a client loses its cable.
            version: 1
            seed: 1                       # another seed gives other timings; the same one repeats the run
            duration: 30s

            fabric:
              topology: %s
              timing: %s
              # link_layer: roce          # in place of InfiniBand
              # start: cold               # the subnet manager first brings the fabric up

            groups:                       # 'rdmasim topo' shows the names; h[1-8], globs and under:SWITCH work too
              servers: %s
              clients: %s

            apps:
              - {app: server, hosts: servers}
              - app: client
                hosts: clients
                to: servers
                connections: 2            # to each server
                heartbeat: 1s             # a small SEND, which the server echoes
                qp: {timeout: 14, retry_cnt: 6}   # a send gives up after 7 x 67 ms
                reconnect: {delay: 500ms, backoff: 2, max_delay: 4s, jitter: 0.2}

            faults:                       # also crash, pause, latency, loss, drop, switch-down, sm-restart, ...
              - {at: 5s, do: restart, hosts: servers, for: 2s}
              - {at: 15s, do: port-down, hosts: clients, pick: 1, for: 3s}

            expect:                       # the exit status is 1 unless all of these hold
              connections.up: %s
              connections.unrecovered: 0
              recovery.max_s: "< 12"
            """;

    @Parameters(
            paramLabel = "TOPOLOGY",
            arity = "0..1",
            description = "A formula, or a topology file (default fat-tree:4).")
    private String source = "fat-tree:4";

    @Option(names = "--out", paramLabel = "FILE", description = "Write it here; the file must not exist.")
    private @Nullable Path out;

    @Option(
            names = "--cluster",
            description = "For runs over Kafka: write coarse timing, whose 1 ms host links add to every latency.")
    private boolean cluster;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException {
        OutputFile file = out == null ? null : new Outputs(command, List.of()).fresh("--out", out);
        Path folder = file == null ? null : file.path().getParent();
        TopologyFile read = Arguments.topology(source, TopologyFile.Options.NONE);
        read.assumptions().forEach(assumption -> Rdmasim.warn(source + ": " + assumption.text()));
        int hosts = (int) read.topology().hosts().stream()
                .filter(host -> host.kind() == Topology.Kind.HOST)
                .count();
        Arguments.refuseIf(hosts < 2, source, "a starter scenario needs two hosts or more");
        // The first host runs the subnet manager, and keeps its cable.
        int server = hosts > 2 ? 1 : 0;
        int clients = Math.min(MOST_CLIENTS, hosts - server - 1);
        String text = STARTER.formatted(
                schema(folder),
                Json.line(reference(folder)),
                cluster ? COARSE : WIRE,
                "index:" + server,
                "index:" + (server + 1) + (clients > 1 ? "-" + (server + clients) : ""),
                2 * clients);
        if (file == null) {
            System.out.print(text);
        } else {
            try (Writer writer = file.text()) {
                writer.write(text);
            }
            System.out.println("wrote " + out + "; run it with: rdmasim run " + out);
        }
        return ExitStatus.OK;
    }

    /**
     * Returns the schema's path for the scenario's first line. In a container the path is relative to {@code folder},
     * or to {@code scenarios} if the scenario is printed.
     */
    private static String schema(@Nullable Path folder) {
        String mounted = System.getenv().getOrDefault(SCHEMA_VARIABLE, "");
        if (mounted.isBlank()) {
            return Installation.file("docs/scenario.schema.json").toUri().toString();
        }
        return (folder == null ? Path.of("scenarios").toAbsolutePath() : folder)
                .relativize(Path.of(mounted).toAbsolutePath())
                .toString();
    }

    /**
     * Returns the topology as the scenario names it. A scenario's paths start at its own folder, which is not known if
     * the scenario is printed.
     */
    private String reference(@Nullable Path folder) throws IOException {
        if (TopologySpec.isFormula(source)) {
            return source;
        }
        Path file = Path.of(source).toRealPath();
        return (folder == null ? file : folder.relativize(file)).toString();
    }
}
