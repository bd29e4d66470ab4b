package io.rdmasim.runner.cli;

import io.quarkus.runtime.Quarkus;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Serve the REST API for the runs on a broker.")
final class ServeCommand implements Callable<Integer> {
    @Option(
            names = "--kafka",
            paramLabel = "HOST:PORT",
            description = "The broker (default $RDMASIM_KAFKA, or 127.0.0.1:9092).")
    private @Nullable String kafka;

    @Option(
            names = "--port",
            paramLabel = "P",
            description = "The port to listen on (default $QUARKUS_HTTP_PORT, or 8080).")
    private @Nullable Integer port;

    @Override
    public Integer call() {
        if (kafka != null) {
            System.setProperty("rdmasim.kafka", kafka);
        }
        if (port != null) {
            System.setProperty("quarkus.http.port", port.toString());
        }
        AtomicBoolean failed = new AtomicBoolean();
        Quarkus.run(null, (status, failure) -> failed.set(failure != null));
        return failed.get() ? ExitStatus.INFRASTRUCTURE : ExitStatus.OK;
    }
}
