package io.rdmasim.service;

import io.rdmasim.kafka.ShardKeeper;
import io.rdmasim.sim.observe.Counter;

/** The metrics of a service that can run a subnet manager. */
public final class SubnetMeters {
    private SubnetMeters() {}

    public static void addTo(ShardMeters meters) {
        meters.count("sa.queries", "Requests to subnet administrators", Counter.SA_QUERIES.metric(), 1);
        meters.gauge("sa.queue", "Requests that wait at subnet administrators", ShardKeeper::administratorQueue);
    }
}
