package io.rdmasim.runner.server;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.LiveRun;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The runs that pages are looking at. This bean is created when the server starts, so that its gauge is always there.
 */
@Startup
@Singleton
public class Watches {
    private static final int MOST = 16;

    /**
     * The connection is made on first use, because the server must start even if the broker's name does not resolve
     * yet.
     */
    private final Provider<Bus> bus;

    private final Map<String, Watch> byRun = new LinkedHashMap<>(MOST, 1, true);

    Watches(Provider<Bus> bus, MeterRegistry meters) {
        this.bus = bus;
        Gauge.builder("rdmasim.runs.watched", this, Watches::count)
                .description("Runs that pages are looking at")
                .register(meters);
    }

    synchronized Watch of(String runId) {
        byRun.values().removeIf(Watch::isStale);
        Watch watch = byRun.get(runId);
        if (watch == null) {
            watch = new Watch(new LiveRun(bus.get(), runId));
            if (byRun.size() == MOST) {
                forget(byRun.keySet().iterator().next());
            }
            byRun.put(runId, watch);
            Thread follower = new Thread(watch::follow, "watch-" + runId);
            follower.setDaemon(true);
            follower.start();
        }
        return watch;
    }

    synchronized void forget(String runId) {
        Optional.ofNullable(byRun.remove(runId)).ifPresent(Watch::expire);
    }

    private synchronized long count() {
        return byRun.values().stream().filter(watch -> !watch.isStale()).count();
    }
}
