package io.rdmasim.runtime;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.observe.AppWatch;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** An app threw, or never returned. The message names the app, its host, the simulated time and the cause. */
public final class AppFailedException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_FRAMES = 20;

    /** Recreates a failure from the message that another process reported. */
    public AppFailedException(String description) {
        super(description);
    }

    public AppFailedException(AppWatch.Failure failure) {
        super(
                failure.cause() instanceof AppWatch.Refusal
                        ? describe(failure.call(), failure.summary(), new StackTraceElement[0])
                        : describe(failure.call(), failure.cause()),
                failure.cause());
    }

    /** Throws for the earliest failure, if there is one. */
    static void check(List<AppWatch> watches) {
        AppWatch.Failure first = null;
        for (AppWatch watch : watches) {
            AppWatch.Failure failure = watch.failure();
            if (failure != null && (first == null || AppWatch.Failure.FIRST.compare(failure, first) < 0)) {
                first = failure;
            }
        }
        if (first != null) {
            throw new AppFailedException(first);
        }
    }

    /** The message for a failure that is known only from a run's events, which hold no stack trace. */
    public static String describe(AppEvent.Failed failure, Topology topology) {
        AppWatch.Call call =
                new AppWatch.Call(failure.node(), topology.machineName(failure.node()), failure.name(), failure.time());
        return describe(call, failure.text(), new StackTraceElement[0]);
    }

    static String describe(AppWatch.Call call, String cause, StackTraceElement[] stack) {
        String time = BigDecimal.valueOf(call.time() / NANOSECOND, 9).toPlainString();
        return "the app '%s' failed on %s at %s s: %s%s".formatted(call.app(), call.host(), time, cause, frames(stack));
    }

    private static String describe(AppWatch.Call call, Throwable thrown) {
        StringBuilder text = new StringBuilder(describe(call, thrown.toString(), thrown.getStackTrace()));
        Set<Throwable> seen = new HashSet<>(List.of(thrown));
        for (Throwable cause = thrown.getCause(); cause != null && seen.add(cause); cause = cause.getCause()) {
            text.append("\ncaused by ").append(cause).append(frames(cause.getStackTrace()));
        }
        return text.toString();
    }

    /** Formats a stack trace down to the app's outermost frame. The simulator's frames below it would not help. */
    private static String frames(StackTraceElement[] stack) {
        List<StackTraceElement> inCallback = Arrays.stream(stack)
                .takeWhile(frame -> !frame.getClassName().startsWith(AppThread.class.getName()))
                .toList();
        int end = inCallback.size();
        while (end > 0
                && inCallback
                        .get(end - 1)
                        .getClassName()
                        .matches("(io\\.rdmasim\\.(sim|formats|runtime)|java|jdk)\\..*")) {
            end--;
        }
        return inCallback.stream()
                .limit(Math.min(MAX_FRAMES, end == 0 ? MAX_FRAMES : end))
                .map(frame -> "\n    at " + frame)
                .collect(Collectors.joining());
    }
}
