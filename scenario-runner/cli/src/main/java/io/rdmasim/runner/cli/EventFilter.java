package io.rdmasim.runner.cli;

import io.rdmasim.local.replay.EventQuery;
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
    private @Nullable String type;

    @Option(names = "--from", paramLabel = "T", description = "From this simulated time.")
    private @Nullable String from;

    @Option(names = "--until", paramLabel = "T", description = "Up to this simulated time.")
    private @Nullable String until;

    EventQuery query() {
        return new EventQuery("--", node, connection, qp, type, from, until);
    }
}
