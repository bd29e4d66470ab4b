package io.rdmasim.sim.host.verbs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.wire.Payload;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A block of a simulated process's memory, held as the payloads that were written to it. These <em>extents</em> are in
 * order of address, and what lies between them is zero.
 */
final class SparseMemory implements ProcessMemory {
    private final long start;
    private long[] addresses = new long[1];
    private @Nullable Payload[] payloads = new Payload[1];
    private int extents;

    SparseMemory(long start) {
        this.start = start;
    }

    @Override
    public void store(long address, Payload payload) {
        if (payload.length() == 0) {
            return;
        }
        int at = clear(address, address + payload.length());
        Payload joined = at > 0 && endOf(at - 1) == address ? payload(at - 1).joined(payload) : null;
        if (joined != null) {
            payloads[at - 1] = joined;
        } else {
            insert(at, address, payload);
        }
    }

    /** Reads a range. The bytes are copied only if the range is partly written, or spans several extents. */
    @Override
    public Payload load(long address, int length) {
        long end = address + length;
        int at = firstEndingAfter(address);
        if (at == extents || addresses[at] >= end) {
            return Payload.pattern(Payload.ZEROS, 0, length);
        }
        if (addresses[at] <= address && endOf(at) >= end) {
            return part(at, address, end);
        }
        byte[] bytes = new byte[length];
        for (; at < extents && addresses[at] < end; at++) {
            long from = Math.max(address, addresses[at]);
            part(at, from, Math.min(end, endOf(at))).copyTo(bytes, (int) (from - address));
        }
        return Payload.wrap(bytes);
    }

    /**
     * Checks the whole block for the pattern, because a region always covers all of its block. An extent of that pattern
     * is compared without reading it.
     */
    @Override
    public boolean holds(long address, long length, long pattern) {
        long checked = start;
        for (int at = 0; at < extents; at++) {
            if ((addresses[at] != checked && pattern != Payload.ZEROS)
                    || !payload(at)
                            .equals(Payload.pattern(
                                    pattern, addresses[at] - start, payload(at).length()))) {
                return false;
            }
            checked = endOf(at);
        }
        return checked == start + length || pattern == Payload.ZEROS;
    }

    /** Removes a range, and returns the index at which an extent for it belongs. */
    private int clear(long from, long to) {
        int at = firstEndingAfter(from);
        if (at < extents && addresses[at] < from) {
            insert(at + 1, from, part(at, from, endOf(at)));
            payloads[at] = part(at, addresses[at], from);
            at++;
        }
        int kept = at;
        while (kept < extents && endOf(kept) <= to) {
            kept++;
        }
        if (kept < extents && addresses[kept] < to) {
            payloads[kept] = part(kept, to, endOf(kept));
            addresses[kept] = to;
        }
        if (kept > at) {
            move(kept, at);
        }
        return at;
    }

    private void insert(int at, long address, Payload payload) {
        if (extents == addresses.length) {
            addresses = Arrays.copyOf(addresses, 2 * extents);
            payloads = Arrays.copyOf(payloads, 2 * extents);
        }
        move(at, at + 1);
        addresses[at] = address;
        payloads[at] = payload;
    }

    /** Moves the extents from index {@code from} on, so that they begin at index {@code to}. */
    private void move(int from, int to) {
        int count = extents - from;
        System.arraycopy(addresses, from, addresses, to, count);
        System.arraycopy(payloads, from, payloads, to, count);
        Arrays.fill(payloads, Math.min(to + count, extents), extents, null);
        extents = to + count;
    }

    private int firstEndingAfter(long address) {
        int low = 0;
        for (int high = extents; low < high; ) {
            int middle = (low + high) >>> 1;
            if (endOf(middle) > address) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private Payload payload(int extent) {
        return requireNonNull(payloads[extent]);
    }

    private long endOf(int extent) {
        return addresses[extent] + payload(extent).length();
    }

    private Payload part(int extent, long from, long to) {
        return payload(extent).slice((int) (from - addresses[extent]), (int) (to - from));
    }
}
