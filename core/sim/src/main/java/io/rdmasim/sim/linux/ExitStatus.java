package io.rdmasim.sim.linux;

/** How a process ended: by {@code exit} with a code, or, if {@code signal} is not 0, by that signal. */
public record ExitStatus(int code, int signal) {
    public static ExitStatus exited(int code) {
        return new ExitStatus(code & 0xff, 0);
    }

    public static ExitStatus killedBy(int signal) {
        return new ExitStatus(0, signal);
    }

    public boolean isSuccess() {
        return code == 0 && signal == 0;
    }

    /** The status as a shell gives it. */
    public int shellStatus() {
        return signal == 0 ? code : 128 + signal;
    }

    @Override
    public String toString() {
        return signal == 0 ? "exited with status " + code : "was killed by " + Signal.name(signal);
    }
}
