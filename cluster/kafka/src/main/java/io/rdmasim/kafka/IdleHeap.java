package io.rdmasim.kafka;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Gives a service's heap back to the operating system once its last shard has left. An idle process allocates too little
 * to cause a collection, so the garbage of each run would stay resident.
 */
final class IdleHeap {
    /** The idle time before the heap is released, so that runs in quick succession do not wait for a collection. */
    private static final Duration DELAY = Duration.ofSeconds(1);

    private static final String MIN_FREE = "MinHeapFreeRatio";
    private static final String MAX_FREE = "MaxHeapFreeRatio";

    /** When to release the heap, or null if that is done. It is due at start-up too, to shrink a new service's heap. */
    private @Nullable Deadline due = new Deadline(Duration.ZERO);

    /** Releases the heap once the service has been idle long enough. Call it a few times a second. */
    void update(boolean busy) {
        if (busy) {
            due = new Deadline(DELAY);
        } else if (due != null && due.hasPassed()) {
            due = null;
            release();
        }
    }

    /**
     * Collects twice. The first collection shrinks the heap to its live objects. The second lets it grow towards half
     * its limit, so that the next run does not need many collections to enlarge it. The new pages are not resident
     * until they are touched.
     */
    private static void release() {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        String minFree = vm.getVMOption(MIN_FREE).getValue();
        String maxFree = vm.getVMOption(MAX_FREE).getValue();
        Runtime runtime = Runtime.getRuntime();
        setFreePercent(vm, "0", "0");
        System.gc();
        double live = runtime.totalMemory() - runtime.freeMemory();
        int free = (int) Math.max(0, 100 * (1 - live / (runtime.maxMemory() / 2.0)));
        setFreePercent(vm, Integer.toString(free), "100");
        System.gc();
        setFreePercent(vm, minFree, maxFree);
    }

    /** Sets both ratios. The minimum is cleared first, because the JVM refuses a minimum above the maximum. */
    private static void setFreePercent(HotSpotDiagnosticMXBean vm, String min, String max) {
        vm.setVMOption(MIN_FREE, "0");
        vm.setVMOption(MAX_FREE, max);
        vm.setVMOption(MIN_FREE, min);
    }
}
