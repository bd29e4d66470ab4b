package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.ENOTTY;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.JobObserver;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;

/**
 * A job's standard output or error. It claims to be a terminal, so that the C library writes each line at once. The line then
 * has the right time, and is not lost when a fault kills the program.
 */
public final class Terminal extends OpenFile {
    private static final int TCGETS = 0x5401;
    private static final int TERMIOS_BYTES = 36;
    private static final int MAX_WRITE = 1 << 20;

    private final int stream;
    private final JobObserver observer;

    public Terminal(LinuxMachine machine, int stream, JobObserver observer) {
        super(machine);
        this.stream = stream;
        this.observer = observer;
    }

    @Override
    public long read(Call call, IoVector buffers) {
        return 0;
    }

    @Override
    public long write(Call call, IoVector data) {
        byte[] bytes = data.gather(0, Math.min(data.length(), MAX_WRITE));
        observer.output(stream, bytes);
        return bytes.length;
    }

    @Override
    public int poll() {
        return POLLOUT;
    }

    @Override
    public long ioctl(Call call, int request, long argument) {
        require(request == TCGETS, ENOTTY);
        call.memory().write(argument, new byte[TERMIOS_BYTES]);
        return 0;
    }
}
