package io.rdmasim.api;

/** A call failed where its C namesake would have set errno. */
public final class RdmaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Errno errno;

    /** Makes an exception whose message is the errno's name followed by the cause. */
    public RdmaException(Errno errno, String cause) {
        super(errno + ": " + cause);
        this.errno = errno;
    }

    /** What the C function would have left in errno. */
    public Errno errno() {
        return errno;
    }
}
