package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EISDIR;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.FileType;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.UserMemory;
import io.rdmasim.sim.linux.VirtualFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A generated directory that is open. It lists its entries in order of their names. */
final class OpenDirectory extends OpenFile {
    /** A {@code struct linux_dirent64} has an inode, an offset, its length and a type before its name. */
    private static final int HEADER_BYTES = 19;

    private final String path;
    private final VirtualFile.Directory directory;
    private int position;

    OpenDirectory(LinuxMachine machine, String path, VirtualFile.Directory directory) {
        super(machine);
        this.path = path;
        this.directory = directory;
    }

    String path() {
        return path;
    }

    /** Handles getdents64. */
    long list(Call call) {
        List<Map.Entry<String, VirtualFile>> entries =
                new ArrayList<>(List.of(Map.entry(".", directory), Map.entry("..", directory)));
        entries.addAll(directory.entries().get().entrySet());
        int written = 0;
        for (; position < entries.size(); position++) {
            byte[] name = entries.get(position).getKey().getBytes(UTF_8);
            int length = (HEADER_BYTES + name.length + Long.BYTES) & -Long.BYTES;
            if (written + length > call.intArg(2)) {
                require(written > 0, EINVAL);
                break;
            }
            call.memory()
                    .write(
                            call.arg(1) + written,
                            UserMemory.newStruct(length)
                                    .putLong(position + 1)
                                    .putLong(position + 1)
                                    .putShort((short) length)
                                    .put((byte) entries.get(position)
                                            .getValue()
                                            .type()
                                            .code())
                                    .put(name));
            written += length;
        }
        return written;
    }

    @Override
    public long read(Call call, IoVector buffers) {
        throw error(EISDIR);
    }

    @Override
    public long seek(long offset, int whence) {
        long wanted = offset + (whence == OpenText.SEEK_CUR ? position : 0);
        require(wanted >= 0 && wanted <= Integer.MAX_VALUE, EINVAL);
        position = (int) wanted;
        return position;
    }

    @Override
    public FileType type() {
        return FileType.DIRECTORY;
    }
}
