package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EBADF;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EMFILE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.CLOSE;
import static io.rdmasim.sim.linux.SystemCall.CLOSE_RANGE;
import static io.rdmasim.sim.linux.SystemCall.DUP;
import static io.rdmasim.sim.linux.SystemCall.DUP2;
import static io.rdmasim.sim.linux.SystemCall.DUP3;
import static io.rdmasim.sim.linux.SystemCall.FCNTL;
import static io.rdmasim.sim.linux.SystemCall.IOCTL;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.Descriptors;
import io.rdmasim.sim.linux.FileType;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.LinuxProcess;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.Subsystem;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The calls that close, copy and configure descriptors. Each also acts on the real one, so that the two stay in step. */
final class DescriptorCalls implements Subsystem {
    private static final int F_DUPFD = 0;
    private static final int F_SETFD = 2;
    private static final int F_GETFL = 3;
    private static final int F_SETFL = 4;
    private static final int F_SETOWN = 8;
    private static final int F_GETOWN = 9;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int F_SETPIPE_SZ = 1031;
    private static final int F_GETPIPE_SZ = 1032;
    private static final int FIONBIO = 0x5421;
    private static final int FIONCLEX = 0x5450;
    private static final int FIOCLEX = 0x5451;
    private static final int CLOSE_RANGE_CLOEXEC = 4;
    private static final int O_RDWR = 2;

    @Override
    public void install(LinuxMachine machine) {
        machine.on(CLOSE, call -> {
            call.process().descriptors().close(own(call.intArg(0)));
            return call.pass();
        });
        machine.on(CLOSE_RANGE, DescriptorCalls::closeRange);
        machine.on(DUP, call -> duplicate(call, false));
        machine.on(DUP2, call -> duplicateTo(call, false));
        machine.on(DUP3, call -> duplicateTo(call, (call.intArg(2) & OpenFile.O_CLOEXEC) != 0));
        machine.on(FCNTL, DescriptorCalls::fcntl);
        machine.on(IOCTL, DescriptorCalls::ioctl);
    }

    /** Returns the simulated file behind a descriptor, or null for a real one. The shim's descriptors count as closed. */
    static @Nullable OpenFile simulated(Call call, int descriptor) {
        return call.file(own(descriptor));
    }

    private static int own(int descriptor) {
        require(descriptor < Descriptors.LIMIT, EBADF);
        return descriptor;
    }

    private static long closeRange(Call call) {
        long first = Integer.toUnsignedLong(call.intArg(0));
        long last = Integer.toUnsignedLong(call.intArg(1));
        require(first <= last && (call.intArg(2) & ~CLOSE_RANGE_CLOEXEC) == 0, EINVAL);
        if (first >= Descriptors.LIMIT) {
            return 0;
        }
        int end = (int) Math.min(last, Descriptors.LIMIT - 1);
        Descriptors descriptors = call.process().descriptors();
        for (int descriptor : descriptors.between((int) first, end)) {
            if (call.intArg(2) == 0) {
                descriptors.close(descriptor);
            } else {
                descriptors.setCloseOnExec(descriptor, true);
            }
        }
        return call.pass(CLOSE_RANGE, first, end, call.arg(2));
    }

    private static long duplicateTo(Call call, boolean closeOnExec) {
        return own(call.intArg(1)) == call.intArg(0) ? call.pass() : duplicate(call, closeOnExec);
    }

    private static long duplicate(Call call, boolean closeOnExec) {
        OpenFile file = simulated(call, call.intArg(0));
        long copy = call.execute(call.number(), call.arg(0), call.arg(1), call.arg(2));
        if (copy >= Descriptors.LIMIT) {
            call.execute(CLOSE, copy);
            throw error(EMFILE);
        }
        if (copy >= 0 && file != null) {
            call.process().descriptors().put((int) copy, file, closeOnExec);
        } else if (copy >= 0) {
            call.process().descriptors().close((int) copy);
        }
        return copy;
    }

    private static long fcntl(Call call) {
        int command = call.intArg(1);
        if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) {
            return duplicate(call, command == F_DUPFD_CLOEXEC);
        }
        OpenFile file = simulated(call, call.intArg(0));
        if (file == null) {
            // A simulated process id must never reach the real kernel.
            return command == F_SETOWN ? 0 : FileLocks.fcntl(call);
        }
        switch (command) {
            case Descriptors.F_GETFD -> {
                return call.pass();
            }
            case F_SETFD -> {
                return setCloseOnExec(call, (call.intArg(2) & 1) != 0);
            }
            case F_GETFL -> {
                return O_RDWR | (file.isNonBlocking() ? OpenFile.O_NONBLOCK : 0);
            }
            case F_SETFL -> file.setNonBlocking((call.intArg(2) & OpenFile.O_NONBLOCK) != 0);
            case F_SETOWN -> file.setOwner(call.process().find(call.intArg(2)));
            case F_GETOWN -> {
                return Optional.ofNullable(file.owner()).map(LinuxProcess::pid).orElse(0);
            }
            case F_SETPIPE_SZ, F_GETPIPE_SZ -> {
                return file.type() == FileType.PIPE ? Pipe.CAPACITY : -EBADF;
            }
            default -> throw call.unsupported("the fcntl command " + command + " on a simulated file", EINVAL);
        }
        return 0;
    }

    private static long ioctl(Call call) {
        OpenFile file = simulated(call, call.intArg(0));
        int request = call.intArg(1);
        if (file == null) {
            return call.pass();
        }
        if (request == FIOCLEX || request == FIONCLEX) {
            return setCloseOnExec(call, request == FIOCLEX);
        }
        if (request == FIONBIO) {
            file.setNonBlocking(call.memory().readInt(call.arg(2)) != 0);
            return 0;
        }
        return file.ioctl(call, request, call.arg(2));
    }

    private static long setCloseOnExec(Call call, boolean closeOnExec) {
        call.process().descriptors().setCloseOnExec(call.intArg(0), closeOnExec);
        return call.pass();
    }
}
