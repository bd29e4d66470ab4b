package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EPERM;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.CAPGET;
import static io.rdmasim.sim.linux.SystemCall.CAPSET;
import static io.rdmasim.sim.linux.SystemCall.GETEGID;
import static io.rdmasim.sim.linux.SystemCall.GETEUID;
import static io.rdmasim.sim.linux.SystemCall.GETGID;
import static io.rdmasim.sim.linux.SystemCall.GETGROUPS;
import static io.rdmasim.sim.linux.SystemCall.GETRESGID;
import static io.rdmasim.sim.linux.SystemCall.GETRESUID;
import static io.rdmasim.sim.linux.SystemCall.GETUID;
import static io.rdmasim.sim.linux.SystemCall.SETGID;
import static io.rdmasim.sim.linux.SystemCall.SETGROUPS;
import static io.rdmasim.sim.linux.SystemCall.SETREGID;
import static io.rdmasim.sim.linux.SystemCall.SETRESGID;
import static io.rdmasim.sim.linux.SystemCall.SETRESUID;
import static io.rdmasim.sim.linux.SystemCall.SETREUID;
import static io.rdmasim.sim.linux.SystemCall.SETUID;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.VirtualFile;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells every program that it runs as one ordinary user. Libraries behave differently for root, as libibverbs does over locked
 * memory, and a result must not depend on who has started the run.
 */
final class UserCalls implements Subsystem {
    private static final int ID = 1000;
    private static final int CAPABILITY_VERSION_3 = 0x20080522;
    private static final int CAPABILITY_BYTES = 24;

    @Override
    public void install(LinuxMachine machine) {
        Stream.of(GETUID, GETEUID, GETGID, GETEGID).forEach(number -> machine.on(number, call -> ID));
        Stream.of(GETRESUID, GETRESGID).forEach(number -> machine.on(number, UserCalls::getAll));
        Stream.of(SETUID, SETGID).forEach(number -> machine.on(number, call -> set(call, 1)));
        Stream.of(SETREUID, SETREGID).forEach(number -> machine.on(number, call -> set(call, 2)));
        Stream.of(SETRESUID, SETRESGID).forEach(number -> machine.on(number, call -> set(call, 3)));
        machine.on(GETGROUPS, call -> 0);
        machine.on(SETGROUPS, call -> -EPERM);
        machine.on(CAPGET, UserCalls::capget);
        machine.on(CAPSET, UserCalls::capset);
        machine.mount(
                "/etc/passwd",
                VirtualFile.line("root:x:0:0::/root:/bin/sh\nrdmasim:x:" + ID + ":" + ID + "::/run/rdmasim:/bin/sh"));
        machine.mount("/etc/group", VirtualFile.line("root:x:0:\nrdmasim:x:" + ID + ":"));
    }

    private static long getAll(Call call) {
        IntStream.range(0, 3).forEach(index -> call.memory().writeInt(call.arg(index), ID));
        return 0;
    }

    /** An id of -1 leaves one as it is. */
    private static long set(Call call, int count) {
        return IntStream.range(0, count).map(call::intArg).allMatch(id -> id == ID || id == -1) ? 0 : -EPERM;
    }

    private static long capget(Call call) {
        boolean known = call.memory().readInt(call.arg(0)) == CAPABILITY_VERSION_3;
        call.memory().writeInt(call.arg(0), CAPABILITY_VERSION_3);
        if (call.arg(1) != 0) {
            require(known, EINVAL);
            call.memory().write(call.arg(1), new byte[CAPABILITY_BYTES]);
        }
        return 0;
    }

    /** A program that has no capabilities may drop them, as ip does, but gains none. */
    private static long capset(Call call) {
        return Arrays.equals(call.memory().read(call.arg(1), CAPABILITY_BYTES), new byte[CAPABILITY_BYTES])
                ? 0
                : -EPERM;
    }
}
