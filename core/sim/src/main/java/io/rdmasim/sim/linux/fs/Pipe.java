package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EBADF;
import static io.rdmasim.sim.linux.Errnos.EINTR;
import static io.rdmasim.sim.linux.Errnos.ENOTTY;
import static io.rdmasim.sim.linux.Errnos.EPIPE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.FileType;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.Signal;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A pipe, with its two ends. */
final class Pipe {
    static final int CAPACITY = 1 << 16;

    /** A write of up to this many bytes is never mixed with others. */
    private static final int PIPE_BUF = 4096;

    private static final int FIONREAD = 0x541b;

    /** How much of a blocking write has gone into the pipe. */
    private static final class Progress {
        int written;
    }

    private final ByteBuffer content = ByteBuffer.allocate(CAPACITY);
    private final Reader reader;
    private final Writer writer;

    private Pipe(LinuxMachine machine) {
        reader = new Reader(machine);
        writer = new Writer(machine);
    }

    static long open(Call call, int flags) {
        Pipe pipe = new Pipe(call.machine());
        call.installPair(pipe.reader, pipe.writer, flags, call.arg(0));
        return 0;
    }

    private abstract class End extends OpenFile {
        End(LinuxMachine machine) {
            super(machine);
        }

        @Override
        public long ioctl(Call call, int request, long argument) {
            require(request == FIONREAD, ENOTTY);
            call.memory().writeInt(argument, content.position());
            return 0;
        }

        @Override
        public FileType type() {
            return FileType.PIPE;
        }

        @Override
        protected void release() {
            reader.changed();
            writer.changed();
        }
    }

    private final class Reader extends End {
        Reader(LinuxMachine machine) {
            super(machine);
        }

        @Override
        public long read(Call call, IoVector buffers) {
            if (poll() == 0 && buffers.length() > 0) {
                throw call.wouldBlock(this, false, () -> poll() != 0);
            }
            int count =
                    buffers.scatter(0, Arrays.copyOf(content.array(), Math.min(content.position(), buffers.length())));
            content.flip().position(count).compact();
            writer.changed();
            return count;
        }

        @Override
        public long write(Call call, IoVector data) {
            throw error(EBADF);
        }

        @Override
        public int poll() {
            return (content.position() > 0 ? POLLIN : 0) | (writer.isReleased() ? POLLHUP : 0);
        }
    }

    private final class Writer extends End {
        Writer(LinuxMachine machine) {
            super(machine);
        }

        @Override
        public long read(Call call, IoVector buffers) {
            throw error(EBADF);
        }

        @Override
        public long write(Call call, IoVector data) {
            Progress progress = call.state(Progress.class, Progress::new);
            if (reader.isReleased()) {
                call.raise(Signal.SIGPIPE);
                return progress.written > 0 ? progress.written : -EPIPE;
            }
            int least = data.length() <= PIPE_BUF ? data.length() : 1;
            if (content.remaining() >= least) {
                int count = Math.min(content.remaining(), data.length() - progress.written);
                content.put(data.gather(progress.written, count));
                progress.written += count;
                reader.changed();
            }
            if (progress.written == data.length() || (progress.written > 0 && isNonBlocking())) {
                return progress.written;
            }
            call.onInterrupt(() -> progress.written > 0 ? progress.written : -EINTR);
            throw call.wouldBlock(this, false, () -> content.remaining() >= least || reader.isReleased());
        }

        @Override
        public int poll() {
            return (content.remaining() >= PIPE_BUF ? POLLOUT : 0) | (reader.isReleased() ? POLLERR : 0);
        }
    }
}
