package io.rdmasim.runtime;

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

    /**
     * Looks for an {@code OutOfMemoryError} among the causes. The error may be wrapped, because a full heap can throw
     * the same instance twice, and try-with-resources cannot add an exception to itself as suppressed.
     */
    public static boolean isOutOfMemory(@Nullable Throwable failure) {
        return failure != null && (failure instanceof OutOfMemoryError || isOutOfMemory(failure.getCause()));
    }

    private static String rootMessage(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return root.getMessage() == null ? root.toString() : root.getMessage();
    }
}
