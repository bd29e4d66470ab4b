package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EPERM;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.linux.Descriptors;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A process's resource limits. They are the same on every real machine. Only RLIMIT_MEMLOCK is enforced. */
final class Limits {
    private static final int RLIMIT_STACK = 3;
    private static final int RLIMIT_CORE = 4;
    private static final int RLIMIT_NOFILE = 7;
    private static final int RLIMIT_MEMLOCK = 8;
    private static final int RESOURCES = 16;
    private static final long UNLIMITED = -1;
    private static final int BYTES = 16;

    private record Limit(long soft, long hard) {}

    private final NavigableMap<Integer, Limit> limits = new TreeMap<>();

    Limits(Machine machine, @Nullable Limits inherited) {
        long memlock = machine.memlock().value().orElse(UNLIMITED);
        limits.put(RLIMIT_MEMLOCK, new Limit(memlock, memlock));
        limits.put(RLIMIT_STACK, new Limit(8 << 20, 8 << 20));
        limits.put(RLIMIT_CORE, new Limit(0, UNLIMITED));
        limits.put(RLIMIT_NOFILE, new Limit(Descriptors.LIMIT, Descriptors.LIMIT));
        if (inherited != null) {
            limits.putAll(inherited.limits);
        }
    }

    /** Returns how many bytes the process may lock, as an unsigned number. */
    long memlock() {
        return requireNonNull(limits.get(RLIMIT_MEMLOCK)).soft;
    }

    /** Handles prlimit. Either address may be 0. */
    long exchange(UserMemory memory, int resource, long wantedAddress, long oldAddress) {
        require(resource >= 0 && resource < RESOURCES, EINVAL);
        Limit old = limits.getOrDefault(resource, new Limit(UNLIMITED, UNLIMITED));
        if (wantedAddress != 0) {
            ByteBuffer struct = memory.struct(wantedAddress, BYTES);
            Limit wanted = new Limit(struct.getLong(), struct.getLong());
            require(Long.compareUnsigned(wanted.soft, wanted.hard) <= 0, EINVAL);
            require(Long.compareUnsigned(wanted.hard, old.hard) <= 0, EPERM);
            limits.put(resource, wanted);
        }
        if (oldAddress != 0) {
            memory.write(
                    oldAddress, UserMemory.newStruct(BYTES).putLong(old.soft).putLong(old.hard));
        }
        return 0;
    }
}
