package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.FileType;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.VirtualFile;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A generated file that is open. Its text is made anew whenever it is read from its start, as in sysfs. */
final class OpenText extends OpenFile {
    static final int SEEK_SET = 0;
    static final int SEEK_CUR = 1;

    private final VirtualFile.Text file;
    private byte @Nullable [] content;
    private int position;

    OpenText(LinuxMachine machine, VirtualFile.Text file) {
        super(machine);
        this.file = file;
    }

    @Override
    public long read(Call call, IoVector buffers) {
        if (content == null || position == 0) {
            content = file.text().get().getBytes(UTF_8);
        }
        int start = Math.min(position, content.length);
        int count = buffers.scatter(
                0, Arrays.copyOfRange(content, start, start + Math.min(buffers.length(), content.length - start)));
        position += count;
        return count;
    }

    @Override
    public long seek(long offset, int whence) {
        long wanted = offset
                + (whence == SEEK_SET
                        ? 0
                        : whence == SEEK_CUR ? position : file.text().get().getBytes(UTF_8).length);
        require(wanted >= 0 && wanted <= Integer.MAX_VALUE, EINVAL);
        position = (int) wanted;
        return position;
    }

    @Override
    public int poll() {
        return POLLIN | POLLOUT;
    }

    @Override
    public FileType type() {
        return FileType.REGULAR;
    }
}
