package io.rdmasim.runner.cli;

/** What {@code serve} starts. The server's module provides it, so that no other command carries Quarkus. */
public interface WebServer {
    /** Serves until the process is told to end, with the settings in the system properties. Throws if it cannot start. */
    void serve();
}
