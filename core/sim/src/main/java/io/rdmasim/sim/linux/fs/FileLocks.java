package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EACCES;
import static io.rdmasim.sim.linux.Errnos.EAGAIN;
import static io.rdmasim.sim.linux.SystemCall.FCNTL;
import static io.rdmasim.sim.linux.SystemCall.FLOCK;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.Call;

/** Locks on real files. A real wait for one would never end, since its holder runs only when the waiter has stopped. */
final class FileLocks {
    private static final int LOCK_NB = 4;
    private static final int F_SETLKW = 7;
    private static final int F_OFD_SETLKW = 38;
    private static final long RETRY = Time.MILLISECOND;

    private FileLocks() {}

    static long flock(Call call) {
        return (call.intArg(1) & LOCK_NB) != 0
                ? call.pass()
                : retried(call, call.execute(FLOCK, call.arg(0), call.arg(1) | LOCK_NB));
    }

    /** Passes on an fcntl call. Each command that waits for a lock follows the one that does not. */
    static long fcntl(Call call) {
        int command = call.intArg(1);
        return command == F_SETLKW || command == F_OFD_SETLKW
                ? retried(call, call.execute(FCNTL, call.arg(0), command - 1, call.arg(2)))
                : call.pass();
    }

    private static long retried(Call call, long result) {
        if (result == -EAGAIN || result == -EACCES) {
            throw call.waitUntil(() -> false, call.machine().now() + RETRY);
        }
        return result;
    }
}
