package io.rdmasim.api;

/** A program on a host. Each start of its process, after a restart too, makes a new instance. */
public interface App {
    /** Registers callbacks and returns. */
    void start();
}
