package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IntervalTimer;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.UserMemory;

/** A timerfd: a timer whose expiries are read as a count. */
final class TimerFd extends OpenFile {
    private final int clockId;
    private final IntervalTimer timer;
    private long expiries;

    private TimerFd(LinuxMachine machine, int clockId) {
        super(machine);
        this.clockId = clockId;
        timer = new IntervalTimer(machine.clock(), () -> {
            expiries++;
            changed();
        });
    }

    static long open(Call call) {
        return call.installWithFlags(new TimerFd(call.machine(), call.intArg(0)), call.intArg(1));
    }

    long set(Call call) {
        timer.set(call, clockId);
        expiries = 0;
        return 0;
    }

    long get(Call call) {
        call.memory().write(call.arg(1), timer.setting(Time.NANOSECOND));
        return 0;
    }

    @Override
    public long read(Call call, IoVector buffers) {
        require(buffers.length() >= Long.BYTES, EINVAL);
        if (expiries == 0) {
            throw call.wouldBlock(this, false, () -> expiries != 0);
        }
        buffers.scatter(0, UserMemory.newStruct(Long.BYTES).putLong(expiries).array());
        expiries = 0;
        return Long.BYTES;
    }

    @Override
    public int poll() {
        return expiries != 0 ? POLLIN : 0;
    }

    @Override
    protected void release() {
        timer.set(0, 0);
    }
}
