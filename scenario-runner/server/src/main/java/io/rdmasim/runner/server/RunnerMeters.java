package io.rdmasim.runner.server;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;

/** The server's own metrics. They are registered at its start, so that they are scraped before their first use. */
@Startup
@Singleton
public class RunnerMeters {
    final Counter started;
    final Counter commands;

    RunnerMeters(MeterRegistry meters) {
        started = Counter.builder("rdmasim.runs.started")
                .description("Runs started over HTTP")
                .register(meters);
        commands = Counter.builder("rdmasim.commands")
                .description("Live commands sent over HTTP")
                .register(meters);
    }
}
