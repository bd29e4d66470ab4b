package io.rdmasim.sim.linux;

import java.util.List;
import java.util.stream.Stream;

/** The signals of Linux on x86-64. A set of them is a {@code long} in which signal 1 is the lowest bit. */
public final class Signal {
    public static final int SIGKILL = 9;
    public static final int SIGPIPE = 13;
    public static final int SIGALRM = 14;
    public static final int SIGCHLD = 17;
    public static final int SIGCONT = 18;
    public static final int SIGSTOP = 19;
    public static final int SIGURG = 23;
    public static final int LAST = 64;

    private static final List<String> NAMES =
            List.of(("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT"
                            + " CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS")
                    .split(" "));
    private static final long IGNORED = setOf("CHLD", "CONT", "URG", "WINCH");
    private static final long STOPPING = setOf("STOP", "TSTP", "TTIN", "TTOU");
    private static final long DUMPING =
            setOf("QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "SEGV", "XCPU", "XFSZ", "SYS");

    /** What a signal does to a process that has neither a handler for it nor ignores it. */
    public enum DefaultAction {
        IGNORE,
        STOP,
        TERMINATE,
        DUMP_CORE
    }

    private Signal() {}

    public static long bit(int signal) {
        return 1L << (signal - 1);
    }

    public static String name(int signal) {
        return isRealTime(signal) ? "signal " + signal : "SIG" + NAMES.get(signal - 1);
    }

    /** Real-time signals queue up. Any other is pending at most once. */
    public static boolean isRealTime(int signal) {
        return signal > NAMES.size();
    }

    public static DefaultAction defaultAction(int signal) {
        if ((bit(signal) & IGNORED) != 0) {
            return DefaultAction.IGNORE;
        }
        if ((bit(signal) & STOPPING) != 0) {
            return DefaultAction.STOP;
        }
        return (bit(signal) & DUMPING) != 0 ? DefaultAction.DUMP_CORE : DefaultAction.TERMINATE;
    }

    private static long setOf(String... names) {
        return Stream.of(names).mapToLong(name -> bit(NAMES.indexOf(name) + 1)).sum();
    }
}
