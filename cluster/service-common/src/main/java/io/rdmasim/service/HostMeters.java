package io.rdmasim.service;

import io.rdmasim.api.WcStatus;
import java.util.List;

/** The metrics of a service that runs hosts: what their verbs, connection managers and apps did. */
public final class HostMeters {
    private HostMeters() {}

    public static void addTo(ShardMeters meters) {
        for (WcStatus status : WcStatus.values()) {
            meters.count("completions", "Work completions", "wc." + status, 1, "status", status.name());
        }
        for (String type : List.of("req", "mra", "rej", "rep", "rtu", "dreq", "drep", "sidr_req", "sidr_rep")) {
            meters.count("cm.messages", "Messages that connection managers sent", "cm." + type, 1, "type", type);
        }
        for (String change : List.of("established", "lost", "failed")) {
            meters.count(
                    "connections",
                    "What became of connections and attempts",
                    "connections." + change,
                    1,
                    "change",
                    change);
        }
    }
}
