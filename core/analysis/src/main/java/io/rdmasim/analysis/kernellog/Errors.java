package io.rdmasim.analysis.kernellog;

/** Names the negative error numbers that the drivers log. */
final class Errors {
    static final int NO_MEMORY = -12;
    static final int INVALID = -22;
    static final int RESET = -104;
    static final int TIMED_OUT = -110;

    private Errors() {}

    /** Formats an error, as in "-110 (ETIMEDOUT)". */
    static String describe(int error) {
        return error
                + switch (error) {
                    case -4 -> " (EINTR)";
                    case -5 -> " (EIO)";
                    case -11 -> " (EAGAIN)";
                    case NO_MEMORY -> " (ENOMEM)";
                    case -16 -> " (EBUSY)";
                    case -19 -> " (ENODEV)";
                    case INVALID -> " (EINVAL)";
                    case -99 -> " (EADDRNOTAVAIL)";
                    case -101 -> " (ENETUNREACH)";
                    case -102 -> " (ENETRESET)";
                    case RESET -> " (ECONNRESET)";
                    case TIMED_OUT -> " (ETIMEDOUT)";
                    case -111 -> " (ECONNREFUSED)";
                    case -113 -> " (EHOSTUNREACH)";
                    default -> "";
                };
    }
}
