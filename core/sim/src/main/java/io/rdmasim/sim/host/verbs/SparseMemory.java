package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.List;

/** Sparse memory: the payloads written to it, in order of offset. What lies between them is zero. */
final class SparseMemory {
    private record Extent(long start, Payload payload) {
        long end() {
            return start + payload.length();
        }

        Payload part(long from, long to) {
            return payload.slice((int) (from - start), (int) (to - from));
        }
    }

    private final List<Extent> extents = new ArrayList<>(1);

    void write(long offset, Payload payload) {
        if (payload.length() == 0) {
            return;
        }
        int at = clear(offset, offset + payload.length());
        Extent before = at > 0 ? extents.get(at - 1) : null;
        Payload joined = before != null && before.end() == offset ? before.payload.joined(payload) : null;
        if (before != null && joined != null) {
            extents.set(at - 1, new Extent(before.start, joined));
        } else {
            extents.add(at, new Extent(offset, payload));
        }
    }

    /** Reads a range. The bytes are copied only if the range is partly written, or spans several extents. */
    Payload read(long offset, int length) {
        long end = offset + length;
        int at = firstEndingAfter(offset);
        if (at == extents.size() || extents.get(at).start >= end) {
            return Payload.pattern(Payload.ZEROS, 0, length);
        }
        Extent first = extents.get(at);
        if (first.start <= offset && first.end() >= end) {
            return first.part(offset, end);
        }
        byte[] bytes = new byte[length];
        for (; at < extents.size() && extents.get(at).start < end; at++) {
            Extent extent = extents.get(at);
            long from = Math.max(offset, extent.start);
            extent.part(from, Math.min(end, extent.end())).copyTo(bytes, (int) (from - offset));
        }
        return Payload.wrap(bytes);
    }

    /**
     * Whether the first {@code length} bytes match the pattern. An extent of that pattern is compared without reading
     * it.
     */
    boolean holds(long pattern, long length) {
        long checked = 0;
        for (Extent extent : extents) {
            if ((extent.start != checked && pattern != Payload.ZEROS)
                    || !extent.payload.equals(Payload.pattern(pattern, extent.start, extent.payload.length()))) {
                return false;
            }
            checked = extent.end();
        }
        return checked == length || pattern == Payload.ZEROS;
    }

    /** Removes a range, and returns the index at which an extent for it belongs. */
    private int clear(long start, long end) {
        int at = firstEndingAfter(start);
        while (at < extents.size() && extents.get(at).start < end) {
            Extent old = extents.remove(at);
            if (old.end() > end) {
                extents.add(at, new Extent(end, old.part(end, old.end())));
            }
            if (old.start < start) {
                extents.add(at++, new Extent(old.start, old.part(old.start, start)));
            }
        }
        return at;
    }

    private int firstEndingAfter(long offset) {
        int low = 0;
        int high = extents.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (extents.get(middle).end() > offset) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
