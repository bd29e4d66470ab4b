package io.rdmasim.system;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;

/** Prints a line that is larger than a Kafka record may be, and then fails. */
public final class VerboseApp implements App {
    private final AppContext process;

    public VerboseApp(AppContext process) {
        this.process = process;
    }

    @Override
    public void start() {
        process.print("x".repeat(2 << 20));
        throw new IllegalStateException("nothing is left to say");
    }
}
