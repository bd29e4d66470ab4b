package io.rdmasim.sim.observe;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Which app's code a shard is running, and the first that failed. It is how a run ends on a broken app. */
public final class AppWatch {
    /** One callback of an app. Each is a new object, so a watcher can tell whether it has returned. */
    public record Call(int node, String host, String app, long time) {}

    /** A callback that threw. */
    public record Failure(Call call, Throwable cause) {
        /** An order that no division into shards can change. */
        public static final Comparator<Failure> FIRST = Comparator.<Failure>comparingLong(failure -> failure.call.time)
                .thenComparingInt(failure -> failure.call.node);
    }

    /** The one field of the model that another thread reads. */
    private volatile @Nullable Call running;

    private @Nullable Failure failure;

    public void enter(Call call) {
        running = call;
    }

    public void leave() {
        running = null;
    }

    public @Nullable Call running() {
        return running;
    }

    /** Hosts of a shard do not run in the order of time, so a failure that is found later may be the earlier one. */
    public void failed(Failure found) {
        if (failure == null || Failure.FIRST.compare(found, failure) < 0) {
            failure = found;
        }
    }

    public @Nullable Failure failure() {
        return failure;
    }
}
