package io.rdmasim.api;

/** A call failed where its C namesake would have set errno. */
public final class RdmaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Errno errno;

    public RdmaException(Errno errno, String cause) {
        super(errno + ": " + cause);
        this.errno = errno;
    }

    public Errno errno() {
        return errno;
    }
}
