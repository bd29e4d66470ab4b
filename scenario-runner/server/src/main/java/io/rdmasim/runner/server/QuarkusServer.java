package io.rdmasim.runner.server;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.rdmasim.runner.cli.Rdmasim;
import io.rdmasim.runner.cli.WebServer;
import io.rdmasim.runtime.InfrastructureException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The entry point of {@code rdmasim serve}. The command line reads the options first, and then calls {@link #serve}. */
@QuarkusMain
public final class QuarkusServer implements WebServer {
    public static void main(String[] args) {
        System.exit(Rdmasim.execute(args));
    }

    @Override
    public void serve() {
        AtomicReference<@Nullable Throwable> ending = new AtomicReference<>();
        Quarkus.run(null, (status, cause) -> ending.set(cause));
        Throwable failure = ending.get();
        if (failure != null) {
            throw new InfrastructureException("cannot start the server", failure);
        }
    }
}
