package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EACCES;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOTDIR;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.ERANGE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.ACCESS;
import static io.rdmasim.sim.linux.SystemCall.CHDIR;
import static io.rdmasim.sim.linux.SystemCall.CHMOD;
import static io.rdmasim.sim.linux.SystemCall.CHOWN;
import static io.rdmasim.sim.linux.SystemCall.CREAT;
import static io.rdmasim.sim.linux.SystemCall.FACCESSAT;
import static io.rdmasim.sim.linux.SystemCall.FACCESSAT2;
import static io.rdmasim.sim.linux.SystemCall.FCHMODAT;
import static io.rdmasim.sim.linux.SystemCall.FCHMODAT2;
import static io.rdmasim.sim.linux.SystemCall.FCHOWNAT;
import static io.rdmasim.sim.linux.SystemCall.FUTIMESAT;
import static io.rdmasim.sim.linux.SystemCall.GETCWD;
import static io.rdmasim.sim.linux.SystemCall.GETXATTR;
import static io.rdmasim.sim.linux.SystemCall.LCHOWN;
import static io.rdmasim.sim.linux.SystemCall.LGETXATTR;
import static io.rdmasim.sim.linux.SystemCall.LINK;
import static io.rdmasim.sim.linux.SystemCall.LINKAT;
import static io.rdmasim.sim.linux.SystemCall.LISTXATTR;
import static io.rdmasim.sim.linux.SystemCall.LLISTXATTR;
import static io.rdmasim.sim.linux.SystemCall.LSETXATTR;
import static io.rdmasim.sim.linux.SystemCall.LSTAT;
import static io.rdmasim.sim.linux.SystemCall.MKDIR;
import static io.rdmasim.sim.linux.SystemCall.MKDIRAT;
import static io.rdmasim.sim.linux.SystemCall.NEWFSTATAT;
import static io.rdmasim.sim.linux.SystemCall.OPEN;
import static io.rdmasim.sim.linux.SystemCall.OPENAT;
import static io.rdmasim.sim.linux.SystemCall.READLINK;
import static io.rdmasim.sim.linux.SystemCall.READLINKAT;
import static io.rdmasim.sim.linux.SystemCall.RENAME;
import static io.rdmasim.sim.linux.SystemCall.RENAMEAT;
import static io.rdmasim.sim.linux.SystemCall.RENAMEAT2;
import static io.rdmasim.sim.linux.SystemCall.RMDIR;
import static io.rdmasim.sim.linux.SystemCall.SETXATTR;
import static io.rdmasim.sim.linux.SystemCall.STAT;
import static io.rdmasim.sim.linux.SystemCall.STATFS;
import static io.rdmasim.sim.linux.SystemCall.STATX;
import static io.rdmasim.sim.linux.SystemCall.SYMLINK;
import static io.rdmasim.sim.linux.SystemCall.SYMLINKAT;
import static io.rdmasim.sim.linux.SystemCall.SYNC;
import static io.rdmasim.sim.linux.SystemCall.TRUNCATE;
import static io.rdmasim.sim.linux.SystemCall.UNLINK;
import static io.rdmasim.sim.linux.SystemCall.UNLINKAT;
import static io.rdmasim.sim.linux.SystemCall.UTIME;
import static io.rdmasim.sim.linux.SystemCall.UTIMENSAT;
import static io.rdmasim.sim.linux.SystemCall.UTIMES;
import static io.rdmasim.sim.linux.UserMemory.PATH_MAX;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.FileType;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.VirtualFile;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls that take paths. Generated files can be opened and inspected, but not changed. */
final class PathCalls implements Subsystem {
    private static final int O_ACCMODE = 3;
    private static final int O_DIRECTORY = 0x10000;
    private static final int AT_SYMLINK_NOFOLLOW = 0x100;
    private static final int AT_EMPTY_PATH = 0x1000;
    private static final int W_OK = 2;
    private static final Pattern OWN_DESCRIPTOR = Pattern.compile("(?:/dev/fd/|/proc/self/fd/)(\\d{1,4})");
    private static final List<String> STANDARD_STREAMS = List.of("/dev/stdin", "/dev/stdout", "/dev/stderr");

    @Override
    public void install(LinuxMachine machine) {
        machine.on(OPEN, call -> open(call, 0));
        machine.on(OPENAT, call -> open(call, 1));
        machine.on(STAT, call -> inspect(call, 0, true, type -> Stat.write(call, call.arg(1), type)));
        machine.on(LSTAT, call -> inspect(call, 0, false, type -> Stat.write(call, call.arg(1), type)));
        machine.on(NEWFSTATAT, call -> inspectAt(call, call.intArg(3), type -> Stat.write(call, call.arg(2), type)));
        machine.on(STATX, call -> inspectAt(call, call.intArg(2), type -> Stat.writeExtended(call, call.arg(4), type)));
        machine.on(ACCESS, call -> inspect(call, 0, true, type -> access(type, call.intArg(1))));
        Stream.of(FACCESSAT, FACCESSAT2)
                .forEach(number ->
                        machine.on(number, call -> inspect(call, 1, true, type -> access(type, call.intArg(2)))));
        machine.on(READLINK, call -> readLink(call, 0));
        machine.on(READLINKAT, call -> readLink(call, 1));
        machine.on(GETCWD, PathCalls::getcwd);
        Stream.of(GETXATTR, LGETXATTR, LISTXATTR, LLISTXATTR, STATFS)
                .forEach(number -> machine.on(number, call -> inspect(call, 0, true, type -> -EOPNOTSUPP)));
        Stream.of(
                        CHDIR, CREAT, TRUNCATE, MKDIR, RMDIR, UNLINK, CHMOD, CHOWN, LCHOWN, UTIME, UTIMES, SETXATTR,
                        LSETXATTR)
                .forEach(number -> machine.on(number, call -> change(call, false, 0)));
        Stream.of(MKDIRAT, UNLINKAT, FCHMODAT, FCHMODAT2, FCHOWNAT, FUTIMESAT)
                .forEach(number -> machine.on(number, call -> change(call, true, 1)));
        Stream.of(RENAME, LINK).forEach(number -> machine.on(number, call -> change(call, false, 0, 1)));
        Stream.of(RENAMEAT, RENAMEAT2, LINKAT).forEach(number -> machine.on(number, call -> change(call, true, 1, 3)));
        machine.on(SYMLINK, call -> change(call, false, 1));
        machine.on(SYMLINKAT, call -> change(call, true, 2));
        machine.on(UTIMENSAT, call -> call.arg(1) == 0 ? call.pass() : change(call, true, 1));
        machine.on(SYNC, call -> 0);
    }

    /** Reads the path in argument {@code index}. If that is not the first, the one before it is the directory. */
    private static PathArgument path(Call call, int index, boolean followLastLink) {
        return PathArgument.of(
                call, index == 0 ? PathArgument.AT_FDCWD : call.intArg(index - 1), call.arg(index), followLastLink);
    }

    private static long[] args(Call call) {
        return IntStream.range(0, 6).mapToLong(call::arg).toArray();
    }

    private static long pass(Call call, int index, PathArgument path) {
        long[] args = args(call);
        args[index] = path.realAddress();
        return call.pass(call.number(), args);
    }

    private static long open(Call call, int index) {
        PathArgument path = path(call, index, true);
        int flags = call.intArg(index + 1);
        VirtualTree.Found found = path.found();
        if (found == null) {
            OpenFile own = reopened(call, path.text());
            return own == null ? pass(call, index, path) : call.install(own, (flags & OpenFile.O_CLOEXEC) != 0);
        }
        require((flags & O_DIRECTORY) == 0 || found.file() instanceof VirtualFile.Directory, ENOTDIR);
        if (found.file() instanceof VirtualFile.Device device) {
            return call.installWithFlags(device.open().apply(call), flags);
        }
        require((flags & O_ACCMODE) == 0, EACCES);
        return call.installWithFlags(
                found.file() instanceof VirtualFile.Directory directory
                        ? new OpenDirectory(call.machine(), found.path(), directory)
                        : new OpenText(call.machine(), (VirtualFile.Text) found.file()),
                flags);
    }

    /** Returns the simulated file that a path such as /dev/stdout names, or null. */
    private static @Nullable OpenFile reopened(Call call, String path) {
        Matcher numbered = OWN_DESCRIPTOR.matcher(path);
        return call.file(numbered.matches() ? Integer.parseInt(numbered.group(1)) : STANDARD_STREAMS.indexOf(path));
    }

    private static long inspect(Call call, int index, boolean followLastLink, ToLongFunction<FileType> answer) {
        PathArgument path = path(call, index, followLastLink);
        VirtualTree.Found found = path.found();
        return found == null
                ? pass(call, index, path)
                : answer.applyAsLong(found.file().type());
    }

    private static long inspectAt(Call call, int flags, ToLongFunction<FileType> answer) {
        if ((flags & AT_EMPTY_PATH) != 0
                && (call.arg(1) == 0 || call.memory().readPath(call.arg(1)).isEmpty())) {
            OpenFile file = DescriptorCalls.simulated(call, call.intArg(0));
            return file == null ? call.pass() : answer.applyAsLong(file.type());
        }
        return inspect(call, 1, (flags & AT_SYMLINK_NOFOLLOW) == 0, answer);
    }

    private static long access(FileType type, int mode) {
        return (mode & W_OK) == 0 || type == FileType.DEVICE ? 0 : -EACCES;
    }

    /** Passes on a call that changes the files in these arguments. With {@code relative}, a directory precedes each. */
    private static long change(Call call, boolean relative, int... indices) {
        long[] args = args(call);
        for (int index : indices) {
            PathArgument path = PathArgument.of(
                    call, relative ? call.intArg(index - 1) : PathArgument.AT_FDCWD, args[index], false);
            require(path.found() == null, EACCES);
            args[index] = path.realAddress();
        }
        return call.pass(call.number(), args);
    }

    private static long readLink(Call call, int index) {
        PathArgument path = path(call, index, false);
        require(call.intArg(index + 2) > 0, EINVAL);
        VirtualTree.Found found = path.found();
        String target;
        if (found != null) {
            if (!(found.file() instanceof VirtualFile.Link link)) {
                throw error(EINVAL);
            }
            target = link.target();
        } else if (path.text().equals("/proc/self")) {
            target = Integer.toString(call.process().pid());
        } else {

            long buffer = call.scratch(new byte[PATH_MAX]);
            long length = call.execute(
                    READLINKAT, index == 0 ? PathArgument.AT_FDCWD : call.arg(0), path.realAddress(), buffer, PATH_MAX);
            require(length >= 0, (int) -length);
            target = call.process().real().programPath(new String(call.memory().read(buffer, (int) length), UTF_8));
        }
        return IoVector.of(call.memory(), call.arg(index + 1), call.intArg(index + 2))
                .scatter(0, target.getBytes(UTF_8));
    }

    private static long getcwd(Call call) {
        long buffer = call.scratch(new byte[PATH_MAX]);
        long length = call.execute(GETCWD, buffer, PATH_MAX);
        require(length >= 0, (int) -length);
        byte[] path = (call.process().real().programPath(call.memory().readPath(buffer)) + '\0').getBytes(UTF_8);
        require(path.length <= call.arg(1), ERANGE);
        call.memory().write(call.arg(0), path);
        return path.length;
    }
}
