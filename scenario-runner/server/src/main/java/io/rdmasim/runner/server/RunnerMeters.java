package io.rdmasim.runner.server;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;

/** The server's own metrics. They are registered at its start, so that they are scraped before their first use. */
@Startup
@Singleton
public class RunnerMeters {
    final io.micrometer.core.instrument.Counter started;
    final io.micrometer.core.instrument.Counter commands;

    RunnerMeters(MeterRegistry meters) {
        started = io.micrometer.core.instrument.Counter.builder("rdmasim.runs.started")
                .description("Runs started over HTTP")
                .register(meters);
        commands = io.micrometer.core.instrument.Counter.builder("rdmasim.commands")
                .description("Live commands sent over HTTP")
                .register(meters);
    }
}
