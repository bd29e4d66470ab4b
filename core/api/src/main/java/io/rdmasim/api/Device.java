package io.rdmasim.api;

import java.util.List;
import java.util.function.Consumer;

/** An open adapter: ibv_context. What is made through it is released when the process exits. */
public interface Device {
    /** ibv_query_device. */
    DeviceAttributes attributes();

    /**
     * ibv_query_port. Ports count from 1.
     *
     * @throws RdmaException EINVAL if there is no such port; EIO if the adapter was removed
     */
    PortAttributes port(int port);

    /** The port that carries the adapter's address, which is its first cabled one. */
    int defaultPort();

    /**
     * A port's GID table by index, up to the last entry that has been in use. An entry that has been deleted has
     * {@link Gid#ZERO}, as in ibv_query_gid. {@link AsyncEvent.Type#GID_CHANGE} tells of each change.
     *
     * @throws RdmaException EINVAL if there is no such port
     */
    List<GidEntry> gids(int port);

    /**
     * The index of the default port's GID that rdma_cm would use. On RoCE that is the RoCE v2 entry with the host's IP
     * address. While the address is away, this is the index that it had.
     */
    int defaultGidIndex();

    /**
     * ibv_query_pkey. An entry that is not in use is 0.
     *
     * @throws RdmaException EINVAL if there is no such port or index
     */
    int pkey(int port, int index);

    /**
     * ibv_alloc_pd.
     *
     * @throws RdmaException ENOMEM at the device's limit; EIO if the adapter was removed
     */
    ProtectionDomain allocPd();

    /**
     * ibv_create_comp_channel. {@code onEvent} runs once for each {@link CompletionQueue#requestNotify} that is met.
     *
     * @throws RdmaException EIO if the adapter was removed
     */
    CompletionChannel createChannel(Consumer<CompletionQueue> onEvent);

    /**
     * ibv_create_cq without a channel. Nothing tells the process of its completions, so it must poll from a timer.
     *
     * @throws RdmaException EINVAL unless the depth is from 1 to the device's limit; ENOMEM at the device's limit of
     *     queues; EIO if the adapter was removed
     */
    CompletionQueue createCq(int depth);

    /**
     * ibv_create_cq with a channel.
     *
     * @throws RdmaException EINVAL if the channel is of another device or was destroyed; otherwise as {@link
     *     #createCq(int)}
     */
    CompletionQueue createCq(int depth, CompletionChannel channel);

    /**
     * Makes a queue on which the process spins, as benchmarks do, so that it never has to be woken. {@code onReady}
     * runs when new completions can be polled, and must take them all. It needs no {@link
     * CompletionQueue#requestNotify}.
     *
     * @throws RdmaException as {@link #createCq(int)}
     */
    CompletionQueue createPolledCq(int depth, Consumer<CompletionQueue> onReady);

    /** Reads the asynchronous events, those raised earlier included. */
    void onAsyncEvent(Consumer<AsyncEvent> handler);
}
