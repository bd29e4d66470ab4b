package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ESRCH;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.LinuxProcess;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.SystemCall;

/** Handles process_vm_readv and process_vm_writev, which MPI and UCX use between the processes of a machine. */
final class CrossMemoryCalls implements Subsystem {
    private static final int CHUNK_BYTES = 1 << 20;

    @Override
    public void install(LinuxMachine machine) {
        machine.on(SystemCall.PROCESS_VM_READV, call -> copy(call, false));
        machine.on(SystemCall.PROCESS_VM_WRITEV, call -> copy(call, true));
    }

    private static long copy(Call call, boolean writes) {
        require(call.arg(5) == 0, EINVAL);
        LinuxProcess other = call.process().find(call.intArg(0));
        if (other == null) {
            throw error(ESRCH);
        }
        IoVector local = IoVector.ofArray(call.memory(), call.arg(1), call.arg(2));
        IoVector remote =
                IoVector.ofArray(call.memory(), call.arg(3), call.arg(4)).in(other.memory());
        int length = Math.min(local.length(), remote.length());
        int done = 0;
        while (done < length) {
            done += (writes ? remote : local)
                    .scatter(done, (writes ? local : remote).gather(done, Math.min(CHUNK_BYTES, length - done)));
        }
        if (writes) {
            call.machine().memoryChanged();
        }
        return done;
    }
}
