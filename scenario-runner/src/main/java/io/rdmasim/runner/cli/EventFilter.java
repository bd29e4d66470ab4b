package io.rdmasim.runner.cli;

import io.rdmasim.analysis.explain.ConnectionStory;
import io.rdmasim.api.Time;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.local.replay.Connections;
import io.rdmasim.sim.observe.Observation.Occurrence;
import io.rdmasim.sim.wire.Qpn;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose events. */
final class EventFilter {
    @Option(names = "--node", paramLabel = "N", description = "Only these hosts or switches.")
    private @Nullable String node;

    @Option(
            names = "--connection",
            paramLabel = "HOST[/APP][/N]",
            description = "Only what is about one connection of a client, on both sides.")
    private @Nullable String connection;

    @Option(names = "--qp", paramLabel = "QPN", description = "Only what is about a queue pair of this number.")
    private @Nullable String qp;

    @Option(names = "--type", paramLabel = "GLOB", description = "Only these types, as in 'connection.*'.")
    private String type = "*";

    @Option(names = "--from", paramLabel = "T", description = "From this simulated time.")
    private @Nullable String from;

    @Option(names = "--until", paramLabel = "T", description = "Up to this simulated time.")
    private @Nullable String until;

    long from() {
        return Arguments.time("--from", from, 0);
    }

    long until() {
        return Arguments.time("--until", until, Time.NEVER);
    }

    BitSet nodes(StoredRun run) {
        return Arguments.nodes(run.file(), "--node", node);
    }

    boolean narrowsToEvents() {
        return connection != null || qp != null || !type.equals("*");
    }

    Optional<ConnectionStory> story(StoredRun run) {
        return Optional.ofNullable(connection)
                .map(name -> Connections.find(run, Arguments.setting("--connection", name)));
    }

    /** All but the connection.  */
    Predicate<Occurrence> over(StoredRun run) {
        long first = from();
        long last = until();
        BitSet nodes = nodes(run);
        Predicate<String> types = Glob.matcher(type);
        long qpn = qp == null ? 0 : Arguments.setting("--qp", qp).integer(1, Qpn.MULTICAST);
        return event -> event.time() >= first
                && event.time() <= last
                && nodes.get(event.node())
                && types.test(event.type().name())
                && (qpn == 0
                        || event.get("qpn") == qpn
                        || (event.get("to_id") == qpn && event.label("packet").matches("(rc|uc|ud)\\..*")));
    }
}
