package io.rdmasim.sim.host.nic;

import org.agrona.collections.Int2ObjectHashMap;

/** Lets the connections of a shard share their equal paths, which saves much memory when there are millions. */
public final class PathPool {
    /** The path that was last kept to each LID. */
    private final Int2ObjectHashMap<Path> latest = new Int2ObjectHashMap<>();

    /** Returns an equal path. One with a GRH is not shared, because it has its connection's flow label. */
    public Path share(Path path) {
        if (path.global() != null) {
            return path;
        }
        Path known = latest.get(path.lid());
        if (path.equals(known)) {
            return known;
        }
        latest.put(path.lid(), path);
        return path;
    }
}
