package io.rdmasim.runner.server;

import io.rdmasim.local.replay.EventQuery;
import jakarta.ws.rs.QueryParam;
import org.jspecify.annotations.Nullable;

/** The query parameters that choose events, as the options of {@code rdmasim events} do. */
public class EventParameters {
    @QueryParam("node")
    @Nullable
    String node;

    @QueryParam("connection")
    @Nullable
    String connection;

    @QueryParam("qp")
    @Nullable
    String qp;

    @QueryParam("type")
    @Nullable
    String type;

    @QueryParam("from")
    @Nullable
    String from;

    @QueryParam("until")
    @Nullable
    String until;

    EventQuery query() {
        return new EventQuery("", node, connection, qp, type, from, until);
    }
}
