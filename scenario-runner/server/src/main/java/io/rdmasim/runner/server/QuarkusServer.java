package io.rdmasim.runner.server;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.rdmasim.runner.cli.Rdmasim;
import io.rdmasim.runner.cli.WebServer;
import java.util.concurrent.atomic.AtomicBoolean;

/** The entry point of {@code rdmasim serve}. The command line reads the options first, and then calls {@link #serve}. */
@QuarkusMain
public final class QuarkusServer implements WebServer {
    public static void main(String[] args) {
        System.exit(Rdmasim.execute(args));
    }

    @Override
    public boolean serve() {
        AtomicBoolean failed = new AtomicBoolean();
        Quarkus.run(null, (status, failure) -> failed.set(failure != null));
        return !failed.get();
    }
}
