package io.rdmasim.sim.linux;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.host.IbDevice;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** What the real programs of one machine share, from a boot to the next crash: its system calls, files and wait list. */
public final class LinuxMachine {
    /** How many processors a program sees. Its threads run side by side in simulated time, however many there are. */
    public static final int CPUS = 4;

    /** All the processors, as a set of bits. */
    public static final int CPU_MASK = (1 << CPUS) - 1;

    /** All the processors, as sysfs lists them. */
    public static final String CPU_LIST = "0-" + (CPUS - 1);

    /** How much memory a program is told that the machine has. */
    public static final long MEMORY_BYTES = 64L << 30;

    private static final int MAX_RANDOM_BYTES = 1 << 20;

    /** A sleeping thread. */
    public interface Waiter {
        /** Tells the thread that something may have changed. It returns true if it has stopped waiting. */
        boolean wakeIfReady();
    }

    private final String name;
    private final List<IbDevice> devices;
    private final Clock clock;
    private final RandomGenerator random;
    private final Map<SystemCall, ToLongFunction<Call>> handlers = new EnumMap<>(SystemCall.class);
    private final NavigableMap<String, VirtualFile> mounts = new TreeMap<>();
    private final Set<Waiter> sleepers = new LinkedHashSet<>();
    private final Set<Waiter> pollers = new LinkedHashSet<>();
    private long changes;
    private @Nullable LinuxProcess current;

    public LinuxMachine(String name, List<IbDevice> devices) {
        this.name = name;
        this.devices = devices;
        IbDevice first = devices.get(0);
        clock = new Clock(first.node(), "kernel");
        random = first.random("getrandom");
        first.onPowerLoss(clock::stop);
    }

    public String name() {
        return name;
    }

    /** All the machine's adapters in order, including those that are removed at present. */
    public List<IbDevice> devices() {
        return devices;
    }

    /** The kernel's clock, which stops at a crash. */
    public Clock clock() {
        return clock;
    }

    public long now() {
        return clock.now();
    }

    /** The whole seconds that the monotonic clock shows. */
    public long uptimeSeconds() {
        return Timespec.startOf(Timespec.CLOCK_MONOTONIC) + now() / Time.SECOND;
    }

    /** Returns bytes from the machine's entropy pool, which the run's seed decides. */
    public byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Fills a program's buffers from the entropy pool, up to 1 MiB, and returns the count. */
    public int readRandom(IoVector buffers) {
        return buffers.scatter(0, randomBytes(Math.min(buffers.length(), MAX_RANDOM_BYTES)));
    }

    /** The process whose system call is being handled. */
    public LinuxProcess current() {
        return requireNonNull(current);
    }

    public void enter(LinuxProcess caller) {
        current = caller;
    }

    public void on(SystemCall number, ToLongFunction<Call> handler) {
        if (handlers.put(number, handler) != null) {
            throw new IllegalStateException(number + " has two handlers");
        }
    }

    public @Nullable ToLongFunction<Call> handler(SystemCall number) {
        return handlers.get(number);
    }

    /**
     * Puts a generated file or directory at an absolute path, where it hides the real one. Nothing of the real /sys shows, and
     * the directories between it and a mount are made as needed. One mount cannot lie inside another.
     */
    public void mount(String path, VirtualFile file) {
        mounts.put(path, file);
    }

    public NavigableMap<String, VirtualFile> mounts() {
        return Collections.unmodifiableNavigableMap(mounts);
    }

    /** Wakes, in the order in which they fell asleep, the threads whose condition now holds, and all that are polling. */
    public void changed() {
        sleepers.removeIf(Waiter::wakeIfReady);
        memoryChanged();
    }

    /** Wakes the threads that are polling, since memory that they may be watching has been written. */
    public void memoryChanged() {
        changes++;
        if (!pollers.isEmpty()) {
            pollers.removeIf(Waiter::wakeIfReady);
        }
    }

    /** Counts the changes so far, of files and of memory. */
    public long changes() {
        return changes;
    }

    public void addSleeper(Waiter thread) {
        sleepers.add(thread);
    }

    public void addPoller(Waiter thread) {
        pollers.add(thread);
    }

    public void remove(Waiter thread) {
        sleepers.remove(thread);
        pollers.remove(thread);
    }
}
