package io.rdmasim.sim.host.verbs;

import static io.rdmasim.sim.host.verbs.Misuse.checked;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.CompletionChannel;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.DeviceAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.GidEntry;
import io.rdmasim.api.PortAttributes;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.observe.Meter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One process's handle on the adapter. */
public final class VerbsContext implements Device {

    private static final long LOWEST_ADDRESS = 0x7e00_0000_0000L;

    final Adapter adapter;
    final Caller thread;

    /** Takes the time that each failed send request has waited. It is null in a driver's context. */
    @Nullable
    Meter sendMeter;

    /** Whether the meter also counts the send requests, because a real program cannot report its operations. */
    boolean countsSends;

    private final int[] held = new int[Resource.values().length];
    private final List<Runnable> unread = new ArrayList<>(0);
    private @Nullable Consumer<AsyncEvent> asyncHandler;
    private Function<Sge, Payload> inlineReader = this::readRegistered;

    /** How many address handles refer to each GID index of the default port. It is made on first use. */
    private int @Nullable [] handlesByGid;

    /** Null if the owner may pin any amount of memory. */
    private @Nullable PinnedMemory pinned;

    /** The context's share of {@link #pinned}. */
    private long pinnedPages;

    private long nextAddress;
    private boolean closed;

    /** Creates a context. Its memory starts at a random address, so that a local address used as a remote one fails. */
    VerbsContext(Adapter adapter, Caller thread, RandomGenerator random) {
        nextAddress = LOWEST_ADDRESS + random.nextLong(1 << 28) * PinnedMemory.PAGE;
        this.adapter = adapter;
        this.thread = thread;
    }

    public void measureSendsWith(Meter meter, boolean counting) {
        sendMeter = meter;
        countsSends = counting;
    }

    @Override
    public DeviceAttributes attributes() {
        return adapter.attributes();
    }

    @Override
    public PortAttributes port(int port) {
        requireOpen();
        return adapter.port(port).attributes(adapter.model());
    }

    @Override
    public int defaultPort() {
        return adapter.defaultPort().port().number();
    }

    @Override
    public List<GidEntry> gids(int port) {
        return adapter.port(port).gids().entries();
    }

    @Override
    public int defaultGidIndex() {
        return adapter.defaultPort().gids().defaultIndex();
    }

    @Override
    public int pkey(int port, int index) {
        return adapter.port(port).pkey(index);
    }

    @Override
    public ProtectionDomain allocPd() {
        return new Pd(this);
    }

    @Override
    public CompletionChannel createChannel(Consumer<CompletionQueue> onEvent) {
        return new Cq.Channel(this, onEvent);
    }

    @Override
    public CompletionQueue createCq(int depth) {
        return new Cq(this, cqSize(depth), null, null);
    }

    @Override
    public CompletionQueue createCq(int depth, CompletionChannel channel) {
        return new Cq(this, cqSize(depth), own(Cq.Channel.class, channel), null);
    }

    @Override
    public CompletionQueue createPolledCq(int depth, Consumer<CompletionQueue> onReady) {
        return new Cq(this, cqSize(depth), null, onReady);
    }

    /** Creates a CQ that puts its entries into {@code sink}. */
    public Cq createCq(int depth, CompletionSink sink) {
        return new Cq(this, cqSize(depth), sink);
    }

    /** Has the context's regions counted against its process's limit on locked memory. */
    public void chargeRegionsTo(PinnedMemory account) {
        pinned = account;
    }

    /** Has inline data read from the process's memory, registered or not. */
    public void readInlineDataWith(Function<Sge, Payload> reader) {
        inlineReader = reader;
    }

    /** Returns this context's region with the key, or null. */
    public @Nullable Mr region(int lkey) {
        Mr region = adapter.keys.region(lkey);
        return region != null && region.context == this ? region : null;
    }

    /** Returns this context's window with the key's index, whatever the key's low 8 bits are, or null. */
    public @Nullable Mw window(int rkey) {
        Mw window = adapter.keys.windowAt(rkey);
        return window != null && window.context == this ? window : null;
    }

    @Override
    public void onAsyncEvent(Consumer<AsyncEvent> handler) {
        asyncHandler = handler;
        unread.forEach(thread::post);
        unread.clear();
    }

    /** How long each of its stalled queue pairs has made no progress. */
    public LongStream stalls(long time) {
        return adapter.stalls(this, time);
    }

    public boolean isClosed() {
        return closed;
    }

    /** Releases all that the process held. */
    public void close() {
        unpin(pinnedPages);
        closed = true;
        adapter.release(this);
    }

    /** Queues an asynchronous event. It is discarded if {@code subject} is destroyed before the process reads it. */
    void raise(AsyncEvent event, @Nullable Handle subject) {
        QueuePair qp = event.qp();
        Recorder recorder = adapter.recorder();
        recorder.emit(new VerbsEvent.Async(
                recorder.now(), recorder.node(), event.type(), qp == null ? 0 : qp.number(), event.port()));
        Runnable read = () -> {
            if (subject == null || !subject.isDestroyed()) {
                requireNonNull(asyncHandler).accept(event);
            }
        };
        if (asyncHandler == null) {
            unread.add(read);
        } else {
            thread.post(read);
        }
    }

    /** Casts an object that the process has passed in, after checking that it is alive and belongs to this context. */
    <T extends Handle> T own(Class<T> type, Object given) {
        if (!type.isInstance(given) || type.cast(given).context != this) {
            throw new RdmaException(Errno.EINVAL, "the object was not made through this device");
        }
        type.cast(given).requireAlive();
        return type.cast(given);
    }

    void requireOpen() {
        if (closed) {
            throw new RdmaException(Errno.EIO, "the adapter was removed, or the process has exited");
        }
    }

    @SuppressWarnings("EnumOrdinal") // The private array is indexed by ordinal.
    void acquire(Resource kind) {
        requireOpen();
        int limit = kind.limitOf(attributes());
        if (adapter.held(kind) == limit) {
            throw kind == Resource.QP
                    ? Refusals.of(adapter.recorder(), VerbsEvent.Lack.QP, limit + 1L, limit)
                    : new RdmaException(Errno.ENOMEM, "the adapter has no " + kind + " left");
        }
        held[kind.ordinal()]++;
    }

    @SuppressWarnings("EnumOrdinal") // The private array is indexed by ordinal.
    void release(Resource kind) {
        held[kind.ordinal()]--;
    }

    @SuppressWarnings("EnumOrdinal") // The private array is indexed by ordinal.
    int held(Resource kind) {
        return held[kind.ordinal()];
    }

    /** Makes a region with {@code register}, if the process may pin that many more pages. */
    Mr pin(long pages, Supplier<Mr> register) {
        if (pinned == null) {
            return register.get();
        }
        requireOpen();
        pinned.requireRoom(pages, adapter.recorder());
        Mr region = register.get();
        pinned.add(pages);
        pinnedPages += pages;
        return region;
    }

    /** Closing the context has unpinned all its pages already. */
    void unpin(long pages) {
        if (pinned != null && !closed) {
            pinned.add(-pages);
            pinnedPages -= pages;
        }
    }

    /** Counts an address handle that is made or destroyed. Only the default port has GIDs above the link-local ones. */
    void referToGid(Ah handle, int change) {
        if (handle.gidIndex > 0 && handle.path.port() == defaultPort()) {
            if (handlesByGid == null) {
                handlesByGid = new int[GidTable.ROCE_LENGTH];
            }
            handlesByGid[handle.gidIndex] += change;
        }
    }

    boolean refersToGid(int index) {
        return handlesByGid != null && handlesByGid[index] > 0;
    }

    /** Addresses are never reused, so a stale one cannot hit a newer region by chance. */
    long allocate(long length) {
        long address = nextAddress;
        nextAddress += (length / PinnedMemory.PAGE + 1) * PinnedMemory.PAGE;
        return address;
    }

    Payload readInlineData(Sge buffer) {
        return buffer.length() == 0 ? Payload.EMPTY : inlineReader.apply(buffer);
    }

    int cqSize(int depth) {
        return adapter.queueSize(
                checked("a completion queue's depth", depth, 1, attributes().maxCqe()));
    }

    /** Reads a Java app's memory, all of which lies in its regions. */
    private Payload readRegistered(Sge buffer) {
        Mr region = adapter.keys.regionAt(this, buffer);
        if (region == null) {
            throw new RdmaException(Errno.EFAULT, "the process has no memory at the address of its inline data");
        }
        return region.load(buffer.address(), buffer.length());
    }
}
