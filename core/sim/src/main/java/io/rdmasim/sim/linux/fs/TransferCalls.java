package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOTDIR;
import static io.rdmasim.sim.linux.Errnos.ESPIPE;
import static io.rdmasim.sim.linux.SystemCall.COPY_FILE_RANGE;
import static io.rdmasim.sim.linux.SystemCall.FADVISE64;
import static io.rdmasim.sim.linux.SystemCall.FALLOCATE;
import static io.rdmasim.sim.linux.SystemCall.FCHDIR;
import static io.rdmasim.sim.linux.SystemCall.FCHMOD;
import static io.rdmasim.sim.linux.SystemCall.FCHOWN;
import static io.rdmasim.sim.linux.SystemCall.FDATASYNC;
import static io.rdmasim.sim.linux.SystemCall.FGETXATTR;
import static io.rdmasim.sim.linux.SystemCall.FLISTXATTR;
import static io.rdmasim.sim.linux.SystemCall.FLOCK;
import static io.rdmasim.sim.linux.SystemCall.FSETXATTR;
import static io.rdmasim.sim.linux.SystemCall.FSTAT;
import static io.rdmasim.sim.linux.SystemCall.FSTATFS;
import static io.rdmasim.sim.linux.SystemCall.FSYNC;
import static io.rdmasim.sim.linux.SystemCall.FTRUNCATE;
import static io.rdmasim.sim.linux.SystemCall.GETDENTS64;
import static io.rdmasim.sim.linux.SystemCall.LSEEK;
import static io.rdmasim.sim.linux.SystemCall.MMAP;
import static io.rdmasim.sim.linux.SystemCall.PREAD64;
import static io.rdmasim.sim.linux.SystemCall.PREADV;
import static io.rdmasim.sim.linux.SystemCall.PREADV2;
import static io.rdmasim.sim.linux.SystemCall.PWRITE64;
import static io.rdmasim.sim.linux.SystemCall.PWRITEV;
import static io.rdmasim.sim.linux.SystemCall.PWRITEV2;
import static io.rdmasim.sim.linux.SystemCall.READ;
import static io.rdmasim.sim.linux.SystemCall.READAHEAD;
import static io.rdmasim.sim.linux.SystemCall.READV;
import static io.rdmasim.sim.linux.SystemCall.SENDFILE;
import static io.rdmasim.sim.linux.SystemCall.SYNCFS;
import static io.rdmasim.sim.linux.SystemCall.SYNC_FILE_RANGE;
import static io.rdmasim.sim.linux.SystemCall.WRITE;
import static io.rdmasim.sim.linux.SystemCall.WRITEV;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.SystemCall;
import java.util.stream.Stream;

/** The calls that read, write and inspect an open file. Those on a real file go to the real kernel. */
final class TransferCalls implements Subsystem {
    private interface Handler {
        long handle(Call call, OpenFile file);
    }

    @Override
    public void install(LinuxMachine machine) {
        on(machine, READ, (call, file) -> file.read(call, buffer(call)));
        on(machine, WRITE, (call, file) -> file.write(call, buffer(call)));
        on(machine, READV, (call, file) -> file.read(call, vector(call)));
        on(machine, WRITEV, (call, file) -> file.write(call, vector(call)));
        on(machine, PREAD64, TransferCalls::pread);
        on(machine, LSEEK, (call, file) -> file.seek(call.arg(1), call.intArg(2)));
        on(machine, FSTAT, (call, file) -> Stat.write(call, call.arg(1), file.type()));
        on(
                machine,
                GETDENTS64,
                (call, file) ->
                        call.file(call.intArg(0), OpenDirectory.class, ENOTDIR).list(call));
        Stream.of(PWRITE64, PREADV, PWRITEV, PREADV2, PWRITEV2, FADVISE64, READAHEAD, FALLOCATE, SYNC_FILE_RANGE)
                .forEach(number -> on(machine, number, (call, file) -> -ESPIPE));
        Stream.of(FSYNC, FDATASYNC, SYNCFS, FTRUNCATE, FCHMOD, FCHOWN, FCHDIR, FGETXATTR, FSETXATTR, FLISTXATTR)
                .forEach(number -> on(machine, number, (call, file) -> -EINVAL));
        machine.on(FSTATFS, Call::pass);
        machine.on(FLOCK, FileLocks::flock);
        machine.on(MMAP, call -> {
            OpenFile file = DescriptorCalls.simulated(call, call.intArg(4));
            return file == null ? call.pass() : file.mmap(call);
        });
        // Callers of these fall back on read and write.
        machine.on(SENDFILE, call -> betweenRealFiles(call, call.intArg(0), call.intArg(1)));
        machine.on(COPY_FILE_RANGE, call -> betweenRealFiles(call, call.intArg(0), call.intArg(2)));
    }

    private static void on(LinuxMachine machine, SystemCall number, Handler handler) {
        machine.on(number, call -> {
            OpenFile file = DescriptorCalls.simulated(call, call.intArg(0));
            return file == null ? call.pass() : handler.handle(call, file);
        });
    }

    private static IoVector buffer(Call call) {
        return IoVector.of(call.memory(), call.arg(1), call.arg(2));
    }

    private static IoVector vector(Call call) {
        return IoVector.ofArray(call.memory(), call.arg(1), call.intArg(2));
    }

    private static long pread(Call call, OpenFile file) {
        long position = file.seek(0, OpenText.SEEK_CUR);
        file.seek(call.arg(3), OpenText.SEEK_SET);
        try {
            return file.read(call, buffer(call));
        } finally {
            file.seek(position, OpenText.SEEK_SET);
        }
    }

    private static long betweenRealFiles(Call call, int one, int other) {
        return DescriptorCalls.simulated(call, one) == null && DescriptorCalls.simulated(call, other) == null
                ? call.pass()
                : -EINVAL;
    }
}
