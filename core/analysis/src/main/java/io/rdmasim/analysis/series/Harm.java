package io.rdmasim.analysis.series;

import io.rdmasim.api.Time;
import io.rdmasim.sim.host.verbs.WorkQueues;
import java.util.Comparator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What went wrong on one host, or during one step of a fault. */
public final class Harm {
    /** Orders the worst first. An error is worse than a connection that stays down, and both are worse than a stall. */
    public static final Comparator<Harm> WORST_FIRST = Comparator.<Harm>comparingLong(harm -> harm.errors)
            .thenComparingLong(harm -> harm.unrecovered)
            .thenComparingLong(harm -> harm.hasStall() ? harm.longestWait : 0)
            .thenComparingLong(harm -> harm.longestRecovery)
            .thenComparingLong(harm -> harm.lost)
            .thenComparingLong(harm -> harm.failed)
            .thenComparingLong(harm -> harm.longestWait)
            .reversed();

    /** The errors that apps counted, and the real programs that failed. */
    public long errors;

    public long lost;

    /** The attempts to connect that failed. */
    public long failed;

    public long unrecovered;

    /** An unrecovered connection counts up to the end. */
    public long longestRecovery;

    public long longestWait;

    public boolean hasStall() {
        return longestWait >= WorkQueues.STALL;
    }

    public boolean isNone() {
        return errors + lost + failed + unrecovered == 0 && !hasStall();
    }

    void recovered(long took) {
        longestRecovery = Math.max(longestRecovery, took);
    }

    void stillDown(long downFor) {
        unrecovered++;
        recovered(downFor);
    }

    void waited(long wait) {
        longestWait = Math.max(longestWait, wait);
    }

    Harm add(Harm other) {
        errors += other.errors;
        lost += other.lost;
        failed += other.failed;
        unrecovered += other.unrecovered;
        recovered(other.longestRecovery);
        waited(other.longestWait);
        return this;
    }

    void addTo(Map<String, @Nullable Object> json) {
        json.put("errors", errors);
        json.put("lost", lost);
        json.put("failed", failed);
        json.put("unrecovered", unrecovered);
        json.put("longest_recovery_s", Time.toSeconds(longestRecovery));
        json.put("longest_wait_s", Time.toSeconds(longestWait));
    }
}
