package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.linux.Signal;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;

/**
 * A signal that has been sent.
 *
 * @param code the {@code si_code}, which says who sent it
 * @param sender the sender's or the child's process id, or a timer's id
 * @param value a child's status, or the value that the sender has attached
 */
record SignalInfo(int signal, int code, int sender, long value) {
    static final int SI_USER = 0;
    static final int SI_TIMER = -2;
    static final int SI_TKILL = -6;
    static final int BYTES = 128;

    private static final int SI_KERNEL = 0x80;
    private static final int CLD_EXITED = 1;
    private static final int CLD_KILLED = 2;

    static SignalInfo fromKernel(int signal) {
        return new SignalInfo(signal, SI_KERNEL, 0, 0);
    }

    static SignalInfo childEnded(int pid, ExitStatus how) {
        return how.signal() == 0
                ? new SignalInfo(Signal.SIGCHLD, CLD_EXITED, pid, how.code())
                : new SignalInfo(Signal.SIGCHLD, CLD_KILLED, pid, how.signal());
    }

    static SignalInfo fromSiginfo(int signal, ByteBuffer siginfo) {
        return new SignalInfo(signal, siginfo.getInt(8), siginfo.getInt(16), siginfo.getLong(24));
    }

    ByteBuffer toSiginfo() {
        return UserMemory.newStruct(BYTES)
                .putInt(0, signal)
                .putInt(8, code)
                .putInt(16, sender)
                .putLong(24, value);
    }

    /** Lays the signal out as {@code struct signalfd_siginfo}. */
    ByteBuffer toSignalfdSiginfo() {
        return UserMemory.newStruct(BYTES)
                .putInt(0, signal)
                .putInt(8, code)
                .putInt(12, sender)
                .putInt(40, (int) value)
                .putInt(44, (int) value)
                .putLong(48, value);
    }
}
