package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.ENOENT;
import static io.rdmasim.sim.linux.Errnos.ENOMEM;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.host.rdmacm.UserChannel;
import java.util.BitSet;
import java.util.function.IntFunction;
import org.agrona.collections.Int2ObjectHashMap;

/** Objects that a program names by number. A new one gets the lowest free number. */
final class Handles<T> {

    private final Int2ObjectHashMap<T> objects = new Int2ObjectHashMap<>();
    private final BitSet used = new BitSet();

    T add(IntFunction<T> create) {
        int handle = used.nextClearBit(0);
        require(handle < UserChannel.LIMIT, ENOMEM);
        T created = create.apply(handle);
        used.set(handle);
        objects.put(handle, created);
        return created;
    }

    T get(int handle) {
        T found = objects.get(handle);
        if (found == null) {
            throw error(ENOENT);
        }
        return found;
    }

    void remove(int handle) {
        used.clear(handle);
        objects.remove(handle);
    }
}
