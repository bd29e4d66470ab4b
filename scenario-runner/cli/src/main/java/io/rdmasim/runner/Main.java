package io.rdmasim.runner;

import io.rdmasim.runner.cli.Rdmasim;

/** The entry point of every command but {@code serve}, which has a jar of its own with Quarkus. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(Rdmasim.execute(args));
    }
}
