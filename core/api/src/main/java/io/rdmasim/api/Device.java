package io.rdmasim.api;

import java.util.List;
import java.util.function.Consumer;

/** An open adapter: ibv_context. What is made through it is released when the process exits. */
public interface Device {
    DeviceAttributes attributes();

    /** Ports count from 1. */
    PortAttributes port(int port);

    /** The port that carries the host's address: its first cabled one. */
    int defaultPort();

    /** The entries in use, by index. */
    List<GidEntry> gids(int port);

    /** The entry of the default port that rdma_cm would use: on RoCE, the RoCE v2 one with the host's IP address. */
    int defaultGidIndex();

    /** 0 for an entry that is not in use. */
    int pkey(int port, int index);

    ProtectionDomain allocPd();

    /** {@code onEvent} runs once for each {@link CompletionQueue#requestNotify} that is met. */
    CompletionChannel createChannel(Consumer<CompletionQueue> onEvent);

    /** A queue that can only be polled. */
    CompletionQueue createCq(int depth);

    CompletionQueue createCq(int depth, CompletionChannel channel);

    /**
     * A queue on which the process spins, as benchmarks do, and so never has to be woken. {@code onReady} runs whenever
     * {@link CompletionQueue#poll} has something to give, and must take it. It needs no {@link CompletionQueue#requestNotify}.
     */
    CompletionQueue createPolledCq(int depth, Consumer<CompletionQueue> onReady);

    /** Reads the asynchronous events, those raised earlier included. */
    void onAsyncEvent(Consumer<AsyncEvent> handler);
}
