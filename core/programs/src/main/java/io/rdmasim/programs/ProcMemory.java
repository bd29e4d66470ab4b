package io.rdmasim.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.linux.RealMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** One address space of a real process, through /proc. Nothing races with it, since the process stands still. */
final class ProcMemory implements RealMemory {
    /** A line of /proc/PID/maps. {@code file} is the device and the inode. */
    record Mapping(long start, long end, String permissions, long offset, String file, String path) {
        private static final Pattern LINE = Pattern.compile("(\\w+)-(\\w+) (\\S+) (\\w+) (\\S+ \\d+) *(.*)");

        static Stream<Mapping> parse(String line) {
            return LINE.matcher(line)
                    .results()
                    .map(fields -> new Mapping(
                            hex(fields.group(1)),
                            hex(fields.group(2)),
                            fields.group(3),
                            hex(fields.group(4)),
                            fields.group(5),
                            fields.group(6)));
        }

        private static long hex(String digits) {
            return Long.parseUnsignedLong(digits, 16);
        }
    }

    private static final long USER_SPACE_END = 1L << 56;

    private final Path folder;
    private final FileChannel channel;

    ProcMemory(long pid) {
        folder = Path.of("/proc", Long.toString(pid));
        try {
            channel = FileChannel.open(folder.resolve("mem"), StandardOpenOption.READ, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new ProgramException(
                    "this system refuses access to a program's memory through /proc; kernel.yama.ptrace_scope must be 0 or 1",
                    e);
        }
    }

    @Override
    public int read(long address, byte[] into) {
        try {
            return isUserSpace(address) ? Math.max(0, channel.read(ByteBuffer.wrap(into), address)) : 0;
        } catch (IOException unmapped) {
            return 0;
        }
    }

    @Override
    public int write(long address, byte[] bytes) {
        try {
            return isUserSpace(address) ? channel.write(ByteBuffer.wrap(bytes), address) : 0;
        } catch (IOException unmapped) {
            return 0;
        }
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public Optional<String> sharedIdentity(long address) {
        return mappings().stream()
                .filter(mapping ->
                        mapping.start <= address && address < mapping.end && mapping.permissions.endsWith("s"))
                .map(mapping -> mapping.file + " " + (mapping.offset + address - mapping.start))
                .findFirst();
    }

    List<Mapping> mappings() {
        try {
            return new String(Files.readAllBytes(folder.resolve("maps")), UTF_8)
                    .lines()
                    .flatMap(Mapping::parse)
                    .toList();
        } catch (IOException e) {
            throw new ProgramException("a program's process has vanished", e);
        }
    }

    void close() {
        IOUtils.closeQuietly(channel);
    }

    private static boolean isUserSpace(long address) {
        return address > 0 && address < USER_SPACE_END;
    }
}
