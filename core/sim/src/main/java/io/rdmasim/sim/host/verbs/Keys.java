package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Sge;
import java.util.ArrayDeque;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An adapter's memory keys. The top 24 bits of a key identify its region or window. The low 8 bits start at random, and
 * a window's change with each bind.
 */
final class Keys {
    static final int TAG_MASK = 0xff;

    private static final int INDEX_STEP = TAG_MASK + 1;

    /** How many deregistered keys are remembered, so that the event of a late access can say when its key went. */
    private static final int REMEMBERED = 64;

    private record Deregistration(int key, long time) {}

    private final ArrayDeque<Deregistration> deregistered = new ArrayDeque<>(0);

    private final Int2ObjectHashMap<Mr> regions = new Int2ObjectHashMap<>();
    private final Int2ObjectHashMap<Mw> windows = new Int2ObjectHashMap<>();
    private final RandomGenerator random;
    private int last;

    Keys(RandomGenerator random) {
        this.random = random;
    }

    int add(Mr region) {
        regions.put(next(), region);
        return last | random.nextInt(INDEX_STEP);
    }

    int add(Mw window) {
        windows.put(next(), window);
        return last | random.nextInt(INDEX_STEP);
    }

    void deregister(Mr region, long time) {
        remove(region.lkey(), region);
        if (deregistered.size() == REMEMBERED) {
            deregistered.remove();
        }
        deregistered.add(new Deregistration(region.lkey(), time));
    }

    OptionalLong deregisteredAt(int key) {
        return deregistered.stream()
                .filter(gone -> gone.key == key)
                .mapToLong(Deregistration::time)
                .findFirst();
    }

    void remove(int key, Handle owner) {
        regions.remove(key & ~TAG_MASK, owner);
        windows.remove(key & ~TAG_MASK, owner);
    }

    @Nullable
    Mr region(int key) {
        Mr region = regions.get(key & ~TAG_MASK);
        return region != null && region.lkey() == key ? region : null;
    }

    /** Returns the window that is currently bound with this key, or null. */
    @Nullable
    Mw window(int key) {
        Mw window = windowAt(key);
        return window != null && window.answersTo(key) ? window : null;
    }

    @Nullable
    Mw windowAt(int key) {
        return windows.get(key & ~TAG_MASK);
    }

    /**
     * Returns a region of the context that covers the range, or null. Any will do, because overlapping regions share
     * their bytes.
     */
    @Nullable
    Mr regionAt(VerbsContext context, Sge range) {
        Predicate<Mr> holds = region -> region.context == context && region.covers(range.address(), range.length());
        Mr named = region(range.lkey());
        return named != null && holds.test(named)
                ? named
                : regions.values().stream().filter(holds).findAny().orElse(null);
    }

    int regionCount() {
        return regions.size();
    }

    int windowCount() {
        return windows.size();
    }

    void release(VerbsContext context) {
        regions.values().removeIf(region -> region.context == context);
        windows.values().removeIf(window -> window.context == context);
    }

    private int next() {
        do {
            last += INDEX_STEP;
        } while (last == 0 || regions.containsKey(last) || windows.containsKey(last));
        return last;
    }
}
