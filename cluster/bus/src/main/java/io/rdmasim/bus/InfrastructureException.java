package io.rdmasim.bus;

import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** The broker, a service or a record failed; the scenario is not at fault. The message is shown as it is. */
public final class InfrastructureException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InfrastructureException(String message) {
        super(message);
    }

    public InfrastructureException(String message, Throwable cause) {
        super(message + ": " + rootMessage(cause), cause);
    }

    /** Creates a transient failure, such as one during a broker restart, which a caller may retry. */
    static InfrastructureException passing(String message) {
        InfrastructureException failure = new InfrastructureException(message);
        failure.initCause(new org.apache.kafka.common.errors.TimeoutException());
        return failure;
    }

    /**
     * Looks for an {@code OutOfMemoryError} among the causes. The error may be wrapped, because a full heap can throw
     * the same instance twice, and try-with-resources cannot add an exception to itself as suppressed.
     */
    public static boolean isOutOfMemory(@Nullable Throwable failure) {
        return failure != null && (failure instanceof OutOfMemoryError || isOutOfMemory(failure.getCause()));
    }

    static boolean mayPass(@Nullable Throwable failure) {
        return failure != null && (failure instanceof RetriableException || mayPass(failure.getCause()));
    }

    boolean isCausedBy(Class<? extends Throwable> type) {
        Throwable cause = getCause();
        while (cause != null && !type.isInstance(cause)) {
            cause = cause.getCause();
        }
        return cause != null;
    }

    private static String rootMessage(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return root.getMessage() == null ? root.toString() : root.getMessage();
    }
}
