package io.rdmasim.api;

/** An open adapter: ibv_context. What is made through it is released when the process exits. */
public interface Device {
    int MAX_CQ_DEPTH = (1 << 22) - 1;
    int MAX_QUEUE_DEPTH = 1 << 15;

    ProtectionDomain allocPd();

    /** {@code onEvent} runs once after each {@link CompletionQueue#requestNotify}, when the next completion arrives. */
    CompletionQueue createCq(int depth, Runnable onEvent);

    /** The port that carries the host's address: its first cabled one. */
    int defaultPort();

    /** The port's LID, or 0 before a subnet manager has given it one. */
    int lid(int port);
}
