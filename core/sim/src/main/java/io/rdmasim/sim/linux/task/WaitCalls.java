package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.ECHILD;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.WAIT4;
import static io.rdmasim.sim.linux.SystemCall.WAITID;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.UserMemory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls that wait for a child to end. */
final class WaitCalls implements Subsystem {
    private static final int WNOHANG = 1;
    private static final int WNOWAIT = 0x1000000;
    private static final int P_ALL = 0;
    private static final int P_PID = 1;
    private static final int P_PGID = 2;

    @Override
    public void install(LinuxMachine machine) {
        TaskTable.on(machine, WAIT4, WaitCalls::wait4);
        TaskTable.on(machine, WAITID, WaitCalls::waitid);
    }

    private static long wait4(TaskCall call) {
        ProgramProcess child = reap(call, call.intArg(0), call.intArg(2));
        if (child == null) {
            return 0;
        }
        ExitStatus status = requireNonNull(child.status);
        if (call.arg(1) != 0) {
            call.memory().writeInt(call.arg(1), status.code() << Byte.SIZE | status.signal());
        }
        if (call.arg(3) != 0) {
            call.memory().write(call.arg(3), TimeCalls.usage(child.cpuTime()));
        }
        return child.pid();
    }

    private static long waitid(TaskCall call) {
        int wanted = switch (call.intArg(0)) {
            case P_ALL -> -1;
            case P_PID -> call.intArg(1);
            case P_PGID -> -call.intArg(1);
            default -> throw error(EINVAL);
        };
        ProgramProcess child = reap(call, wanted, call.intArg(3));
        if (call.arg(2) != 0) {
            call.memory()
                    .write(
                            call.arg(2),
                            child == null
                                    ? UserMemory.newStruct(SignalInfo.BYTES)
                                    : SignalInfo.childEnded(child.pid(), requireNonNull(child.status))
                                            .toSiginfo());
        }
        return 0;
    }

    /** Takes a child that has ended, chosen as by waitpid. It returns null if there is none and the call must not wait. */
    private static @Nullable ProgramProcess reap(TaskCall call, int pid, int options) {
        ProgramProcess self = call.process();
        List<ProgramProcess> children = self.children().stream()
                .filter(child ->
                        pid == -1 || (pid > 0 ? child.pid() == pid : child.group == (pid == 0 ? self.group : -pid)))
                .toList();
        require(!children.isEmpty(), ECHILD);
        ProgramProcess ended = children.stream()
                .filter(child -> child.status != null)
                .findFirst()
                .orElse(null);
        if (ended == null && (options & WNOHANG) == 0) {
            throw call.waitUntil(() -> children.stream().anyMatch(child -> child.status != null));
        }
        if (ended == null) {
            call.foundNothing(WAIT4);
        } else if ((options & WNOWAIT) == 0) {
            self.job.table.processes.remove(ended.pid());
        }
        return ended;
    }
}
