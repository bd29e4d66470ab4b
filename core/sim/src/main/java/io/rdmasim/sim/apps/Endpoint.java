package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QueuePair;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection's queue pair, and the objects that are destroyed with it. */
final class Endpoint {
    private final ProtectionDomain pd;
    private final QueuePair qp;
    private final @Nullable OwnQueue queue;
    private @Nullable MemoryRegion buffer;
    private List<MemoryRegion> laterRegions = List.of();
    private @Nullable ManualLink link;
    private @Nullable AddressHandle peerHandle;

    Endpoint(ProtectionDomain pd, QueuePair qp, @Nullable OwnQueue queue) {
        this.queue = queue;
        this.pd = pd;
        this.qp = qp;
    }

    QueuePair qp() {
        return qp;
    }

    MemoryRegion register(long bytes, int access) {
        MemoryRegion region = pd.regMr(bytes, access);
        if (buffer == null) {
            buffer = region;
        } else {
            laterRegions =
                    Stream.concat(laterRegions.stream(), Stream.of(region)).toList();
        }
        return region;
    }

    /** Returns the completion queue of a queue pair that shares none. */
    OwnQueue queue() {
        return requireNonNull(queue);
    }

    /** Returns the first region that was registered. */
    MemoryRegion buffer() {
        return requireNonNull(buffer);
    }

    /** Returns the address and the key of {@link #buffer}, as private data for the peer. */
    byte[] offer() {
        return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(buffer().address())
                .putInt(buffer().rkey())
                .array();
    }

    void bringUpByHand(ManualLink manual) {
        link = manual;
    }

    /** Returns the link of a queue pair that is connected by hand. */
    ManualLink link() {
        return requireNonNull(link);
    }

    /** Returns the address handle for datagrams to the peer. */
    AddressHandle peerHandle() {
        if (peerHandle == null) {
            peerHandle = pd.createAh(link().path());
        }
        return peerHandle;
    }

    /** Returns the message for the peer: the queue pair's address, and then the app's own data. */
    byte[] introduction(byte[] appData) {
        return link().own().followedBy(appData);
    }

    void close() {
        qp.destroy();
        if (queue != null) {
            queue.close();
        }
        if (buffer != null) {
            buffer.deregister();
        }
        laterRegions.forEach(MemoryRegion::deregister);
        if (peerHandle != null) {
            peerHandle.destroy();
        }
    }
}
