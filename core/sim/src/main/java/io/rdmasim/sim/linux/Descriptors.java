package io.rdmasim.sim.linux;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A process's descriptors for simulated files. Each also holds /dev/null in the real process, so that the real kernel
 * chooses the numbers for real and simulated files alike.
 */
public final class Descriptors {
    /** A program's descriptors are below this. The shim keeps its own from here on. */
    public static final int LIMIT = 3072;

    /** The fcntl command that reads a descriptor's flags. */
    public static final int F_GETFD = 1;

    private record Entry(OpenFile file, boolean closeOnExec) {}

    private final NavigableMap<Integer, Entry> entries = new TreeMap<>();

    public @Nullable OpenFile get(int descriptor) {
        Entry entry = entries.get(descriptor);
        return entry == null ? null : entry.file;
    }

    /** Makes a descriptor stand for a file, and closes what it stood for. */
    public void put(int descriptor, OpenFile file, boolean closeOnExec) {
        file.retain();
        Entry replaced = entries.put(descriptor, new Entry(file, closeOnExec));
        if (replaced != null) {
            replaced.file.drop();
        }
    }

    public void close(int descriptor) {
        Entry closed = entries.remove(descriptor);
        if (closed != null) {
            closed.file.drop();
        }
    }

    /** Returns the descriptors from {@code first} to {@code last}, both included. */
    public List<Integer> between(int first, int last) {
        return List.copyOf(entries.subMap(first, true, last, true).keySet());
    }

    public void setCloseOnExec(int descriptor, boolean closeOnExec) {
        entries.computeIfPresent(descriptor, (unused, entry) -> new Entry(entry.file, closeOnExec));
    }

    public void closeAll() {
        between(0, LIMIT).forEach(this::close);
    }

    public void closeForExec() {
        between(0, LIMIT).stream()
                .filter(descriptor -> requireNonNull(entries.get(descriptor)).closeOnExec)
                .forEach(this::close);
    }

    public void copyTo(Descriptors child) {
        entries.forEach((descriptor, entry) -> child.put(descriptor, entry.file, entry.closeOnExec));
    }
}
