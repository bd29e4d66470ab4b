package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.OpenFile;

/** A signalfd. It reads the signals of the reading thread, and is readable while its creator's process has some. */
final class SignalFd extends OpenFile {
    private final ProgramProcess creator;
    private long wanted;

    private SignalFd(ProgramProcess creator) {
        super(creator.machine());
        this.creator = creator;
    }

    static long open(TaskCall call) {
        long set = call.memory().readLong(call.arg(1)) & ~ThreadSignals.UNBLOCKABLE;
        if (call.intArg(0) != -1) {
            call.file(call.intArg(0), SignalFd.class, EINVAL).wanted = set;
            return call.intArg(0);
        }
        SignalFd file = new SignalFd(call.process());
        file.wanted = set;
        return call.installWithFlags(file, call.intArg(3));
    }

    @Override
    public long read(Call call, IoVector buffers) {
        require(buffers.length() >= SignalInfo.BYTES, EINVAL);
        ThreadSignals signals = ((TaskCall) call).task.signals;
        SignalInfo info = signals.take(wanted);
        if (info == null) {
            throw call.wouldBlock(this, false, () -> (signals.pendingSet() & wanted) != 0);
        }
        return buffers.scatter(0, info.toSignalfdSiginfo().array());
    }

    @Override
    public int poll() {
        return creator.tasks.stream().anyMatch(task -> (task.signals.pendingSet() & wanted) != 0) ? POLLIN : 0;
    }

    @Override
    public long changes() {
        return machine.changes();
    }
}
