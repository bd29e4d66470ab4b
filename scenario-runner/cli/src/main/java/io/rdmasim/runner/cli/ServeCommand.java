package io.rdmasim.runner.cli;

import io.rdmasim.runtime.InfrastructureException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description =
                "Serve the web page and the REST API. The broker is by default $RDMASIM_KAFKA, or 127.0.0.1:9092.",
        sortOptions = false)
final class ServeCommand implements Callable<Integer> {
    @Mixin
    private BrokerOptions broker;

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description =
                    "The address to listen on (default $QUARKUS_HTTP_HOST, or 127.0.0.1). Any other needs $RDMASIM_TOKEN.")
    private @Nullable String host;

    @Option(
            names = "--port",
            paramLabel = "P",
            description = "The port to listen on (default $QUARKUS_HTTP_PORT, or 8080).")
    private @Nullable Integer port;

    @Option(
            names = "--scenarios",
            paramLabel = "DIR",
            description =
                    "The only files that a request can read (default $RDMASIM_SCENARIOS, or the shipped scenarios).")
    private @Nullable Path scenarios;

    @Override
    public Integer call() {
        Arguments.refuseIf(
                scenarios != null && !Files.isDirectory(scenarios), "--scenarios", scenarios + " is not a folder");
        broker.export();
        export("quarkus.http.host", host);
        export("quarkus.http.port", port);
        export("rdmasim.scenarios", scenarios);
        WebServer server = ServiceLoader.load(WebServer.class)
                .findFirst()
                .orElseThrow(() -> new InfrastructureException(
                        "cannot find the server: start it as 'bin/rdmasim serve', with the options after that"));
        server.serve();
        return ExitStatus.OK;
    }

    private static void export(String property, @Nullable Object value) {
        if (value != null) {
            System.setProperty(property, value.toString());
        }
    }
}
