package io.rdmasim.runner;

import io.quarkus.runtime.annotations.QuarkusMain;
import io.rdmasim.runner.cli.Rdmasim;

/** The entry point. Quarkus itself is started only by {@code serve}, so other commands do not wait for it. */
@QuarkusMain
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(Rdmasim.execute(args));
    }
}
