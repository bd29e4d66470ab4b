package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOENT;
import static io.rdmasim.sim.linux.Errnos.ENOMEM;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects of one open device, by their handles. As in Linux, a new object gets the lowest free handle. */
final class Handles {
    /** Bounds the memory that one open device can make the simulator use. */
    private static final int MAX_OBJECTS = 1 << 20;

    private final List<@Nullable Object> objects = new ArrayList<>();
    private final BitSet used = new BitSet();

    /** Makes an object if there is a handle for it, and returns the handle. */
    int add(Supplier<Object> create) {
        int handle = used.nextClearBit(0);
        require(handle < MAX_OBJECTS, ENOMEM);
        Object object = create.get();
        if (handle == objects.size()) {
            objects.add(object);
        } else {
            objects.set(handle, object);
        }
        used.set(handle);
        return handle;
    }

    /** Returns an object, and fails as rdma_lookup_get_uobject does if there is none of this type. */
    <T> T get(int handle, Class<T> type) {
        require(handle >= 0 && used.get(handle), ENOENT);
        Object object = objects.get(handle);
        require(type.isInstance(object), EINVAL);
        return requireNonNull(type.cast(object));
    }

    /** Frees an object's handle, unless {@code destroy} throws. */
    <T> void remove(int handle, Class<T> type, Consumer<T> destroy) {
        destroy.accept(get(handle, type));
        objects.set(handle, null);
        used.clear(handle);
    }

    <T> Stream<T> all(Class<T> type) {
        return objects.stream().filter(type::isInstance).map(type::cast);
    }
}
