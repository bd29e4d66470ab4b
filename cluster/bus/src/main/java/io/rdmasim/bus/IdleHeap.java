package io.rdmasim.bus;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Gives a service's heap back to the operating system once its last shard has left. An idle process allocates too little
 * to cause a collection, so the garbage of each run would stay resident.
 */
final class IdleHeap {
    /** So that runs which follow each other closely do not wait for a collection. */
    private static final Duration DELAY = Duration.ofSeconds(1);

    private static final String MIN_FREE = "MinHeapFreeRatio";
    private static final String MAX_FREE = "MaxHeapFreeRatio";

    /** Due at the start too, which gives a new service the heap of an idle one. */
    private @Nullable Deadline due = new Deadline(Duration.ZERO);

    /** To be called a few times a second. */
    void update(boolean busy) {
        if (busy) {
            due = new Deadline(DELAY);
        } else if (due != null && due.hasPassed()) {
            due = null;
            release();
        }
    }

    /**
     * The first collection shrinks the heap to its live objects. The second lets it grow again, towards half its limit,
     * so that the next run need not collect its way up. Pages that are not touched are not resident.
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

    /** The JVM refuses any step that would put the minimum above the maximum. */
    private static void setFreePercent(HotSpotDiagnosticMXBean vm, String min, String max) {
        vm.setVMOption(MIN_FREE, "0");
        vm.setVMOption(MAX_FREE, max);
        vm.setVMOption(MIN_FREE, min);
    }
}
