package io.rdmasim.runner.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.PcapWriter;
import io.rdmasim.sim.fabric.Fabric;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that {@link Outputs} has allowed. Nothing is made or changed until it is opened. */
record OutputFile(Path path, Mode mode) {
    /** How the file is opened. */
    enum Mode {
        NEW,
        REPLACE,
        /** A pipe or a device, which is neither emptied nor locked. */
        STREAM
    }

    /** Unlike Files.newBufferedWriter, this replaces a character that it cannot encode. */
    Writer text() {
        return new BufferedWriter(new OutputStreamWriter(open(), UTF_8));
    }

    PcapWriter pcap(Fabric fabric) throws IOException {
        return new PcapWriter(open(), fabric);
    }

    private OutputStream open() {
        try {
            if (mode == Mode.STREAM) {
                return Files.newOutputStream(path, APPEND);
            }
            Files.createDirectories(requireNonNull(path.getParent()));
            FileChannel channel = FileChannel.open(path, WRITE, mode == Mode.NEW ? CREATE_NEW : CREATE);
            if (isLockedElsewhere(channel)) {
                channel.close();
                throw new BadInputException(path.toString(), "another command is writing this file");
            }
            return Channels.newOutputStream(channel.truncate(0));
        } catch (IOException e) {
            throw BadInputException.of(path, e);
        }
    }

    /**
     * Tells whether another process has locked the file. If not, this one holds the lock until the channel is closed.
     */
    private static boolean isLockedElsewhere(FileChannel channel) {
        try {
            return channel.tryLock() == null;
        } catch (IOException noLocks) {
            // Lustre and NFS may be mounted without locks. Writing a capture there must still work.
            return false;
        }
    }
}
