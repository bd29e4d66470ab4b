package io.rdmasim.analysis.kernellog;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A map that forgets its oldest entries, so that a log of any length is read in bounded memory. */
final class Recent<V> {
    private static final int CAPACITY = 20_000;

    private final Map<String, V> entries = new LinkedHashMap<>();

    void put(String key, V value) {
        entries.put(key, value);
        if (entries.size() > CAPACITY) {
            entries.remove(entries.keySet().iterator().next());
        }
    }

    V obtain(String key, Supplier<V> fresh) {
        V value = entries.get(key);
        if (value == null) {
            value = fresh.get();
            put(key, value);
        }
        return value;
    }

    @Nullable
    V get(String key) {
        return entries.get(key);
    }

    @Nullable
    V remove(String key) {
        return entries.remove(key);
    }

    void forEach(BiConsumer<String, V> action) {
        entries.forEach(action);
    }
}
