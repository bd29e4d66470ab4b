package io.rdmasim.sim.host.verbs;

import static io.rdmasim.sim.host.verbs.Misuse.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.observe.Recorder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A port's GID table. As in Linux's GID cache, a new entry takes the first free index, and the index of a deleted entry is
 * free only when nothing refers to that entry any more (find_gid, is_gid_entry_free).
 */
public final class GidTable {

    /** How many indices the table of an Ethernet port has. */
    public static final int ROCE_LENGTH = 16;

    /** What ibv_query_gid gives for an index that is not in use. */
    public static final GidEntry EMPTY = new GidEntry(Gid.ZERO, GidEntry.Type.IB);

    private final Recorder recorder;
    private final int port;

    /** The entries as they are after a boot. The last is the one that rdma_cm uses. */
    private final List<GidEntry> configured;

    /** The table up to the highest index that has ever been used. */
    private List<GidEntry> entries;

    /** The index that each configured entry has, or last had. It is null until the table first changes. */
    private int @Nullable [] indices;

    GidTable(Recorder recorder, int port, List<GidEntry> configured) {
        this.recorder = recorder;
        this.port = port;
        this.configured = configured;
        entries = configured;
    }

    public List<GidEntry> entries() {
        return entries;
    }

    /** Returns a GID's index, or -1 if the table lacks it. If it has two entries, the RoCE v2 one is chosen. */
    public int indexOf(Gid gid) {
        for (int entry = configured.size() - 1; entry >= 0; entry--) {
            if (configured.get(entry).gid().equals(gid) && isPresent(entry)) {
                return indexOfConfigured(entry);
            }
        }
        return -1;
    }

    /** Returns the index of rdma_cm's entry or, while that is deleted, the index that it had. */
    int defaultIndex() {
        return indexOfConfigured(configured.size() - 1);
    }

    /** Returns the entry from which a new path is to send, or fails as rdma_get_gid_attr does. */
    GidEntry source(int index) {
        require(index >= 0 && index < entries.size(), "the port has no GID with index " + index);
        if (isEmpty(index)) {
            throw Refusals.of(recorder, VerbsEvent.Lack.GID, index, 0);
        }
        return entries.get(index);
    }

    /** Whether the entry at an index has been deleted. Nothing takes its place while a path still refers to it. */
    boolean isEmpty(int index) {
        return indices != null && entries.get(index).equals(EMPTY);
    }

    /** Deletes the entries of all but the link-local address, and runs {@code changed} after each. */
    void deleteAddresses(Runnable changed) {
        if (indices == null) {
            indices = IntStream.range(0, configured.size()).toArray();
        }
        for (int entry : ofAddresses()) {
            if (isPresent(entry)) {
                put(indices[entry], EMPTY);
                changed.run();
            }
        }
    }

    /**
     * Adds the deleted entries again, and runs {@code changed} after each. {@code held} has the indices that queue pairs and
     * address handles refer to. The RoCE v2 entries count as held too, because rdma_cm's ids and the kernel's own address
     * handles refer to them.
     */
    void addAddresses(BitSet held, Runnable changed) {
        int[] current = requireNonNull(indices);
        int[] added = ofAddresses();
        IntStream.of(added)
                .filter(entry -> configured.get(entry).type() == GidEntry.Type.ROCE_V2)
                .forEach(entry -> held.set(current[entry]));
        for (int entry : added) {
            int free = IntStream.range(0, ROCE_LENGTH)
                    .filter(index -> index >= entries.size() || (isEmpty(index) && !held.get(index)))
                    .findFirst()
                    .orElse(-1);
            if (free != current[entry]) {
                recorder.emit(new VerbsEvent.GidMoved(
                        recorder.now(),
                        recorder.node(),
                        port,
                        configured.get(entry).type(),
                        current[entry],
                        free));
            }
            if (free >= 0) {
                current[entry] = free;
                put(free, configured.get(entry));
                changed.run();
            }
        }
    }

    /** Returns the places in {@link #configured} of the entries that come and go with the interface's addresses. */
    private int[] ofAddresses() {
        return IntStream.range(0, configured.size())
                .filter(entry -> !Addresses.isLinkLocal(configured.get(entry).gid()))
                .toArray();
    }

    private int indexOfConfigured(int entry) {
        return indices == null ? entry : indices[entry];
    }

    private boolean isPresent(int entry) {
        return indices == null || entries.get(indices[entry]).equals(configured.get(entry));
    }

    /** Replaces the list, because a process may hold the old one as the result of a query. */
    private void put(int index, GidEntry entry) {
        List<GidEntry> changed = new ArrayList<>(entries);
        if (index == changed.size()) {
            changed.add(entry);
        } else {
            changed.set(index, entry);
        }
        entries = List.copyOf(changed);
    }
}
