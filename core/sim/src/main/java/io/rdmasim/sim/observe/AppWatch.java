package io.rdmasim.sim.observe;

import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Event;
import java.lang.invoke.VarHandle;
import java.util.Comparator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tracks which app callback a shard is running, and the earliest one that threw, so that a broken app ends the run. */
public final class AppWatch {
    /** One callback of an app. Each is a new object, so a watcher can tell whether it has returned. */
    public record Call(int node, String host, String app, long time, boolean ofRealProgram) {
        public Call(int node, String host, String app, long time) {
            this(node, host, app, time, false);
        }
    }

    /** Marks an exception by which the simulator refuses to go on with an app. Its stack trace would not help. */
    public interface Refusal {}

    /** A callback that threw. */
    public record Failure(Call call, Throwable cause) {
        /** Orders failures by time and node, which does not depend on the division into shards. */
        public static final Comparator<Failure> FIRST = Comparator.<Failure>comparingLong(failure -> failure.call.time)
                .thenComparingInt(failure -> failure.call.node);

        /** Says in one line what went wrong. The simulator's own refusals have a message for users, and need no class. */
        public String summary() {
            if (cause instanceof Refusal) {
                return String.valueOf(cause.getMessage());
            }
            // The watchdog stops a thread by this error, whose class later versions of Java deprecate.
            return cause.getClass().getName().equals("java.lang.ThreadDeath")
                    ? "a callback did not return"
                    : cause.toString();
        }
    }

    /** The callback in progress. The watchdog reads it from another thread, and may see it a little late. A volatile field would stall each callback until all earlier stores had reached the cache. */
    private @Nullable Call running;

    private @Nullable Failure failure;

    private final Consumer<Event> record;

    AppWatch(Consumer<Event> record) {
        this.record = record;
    }

    public void enter(Call call) {
        running = call;
        VarHandle.releaseFence();
    }

    public void leave() {
        running = null;
        VarHandle.releaseFence();
    }

    public @Nullable Call running() {
        VarHandle.acquireFence();
        return running;
    }

    /**
     * Keeps the earliest failure. A shard's hosts do not run in time order, so a later call may bring an earlier one.
     */
    public void failed(Failure found) {
        record.accept(new AppEvent.Failed(found.call.time, found.call.node, found.call.app, found.summary()));
        if (failure == null || Failure.FIRST.compare(found, failure) < 0) {
            failure = found;
        }
    }

    public @Nullable Failure failure() {
        return failure;
    }
}
