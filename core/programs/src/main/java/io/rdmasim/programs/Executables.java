package io.rdmasim.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.formats.programs.ProgramFiles;
import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.linux.UserMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds executables, and tells from their headers whether the shim can be preloaded into them. */
public final class Executables {
    private static final int ELF_MAGIC = 0x464c457f;

    private static final int ELFCLASS64 = 2;
    private static final int EM_X86_64 = 62;
    private static final int PT_INTERP = 3;
    private static final int PROGRAM_HEADER_BYTES = 56;
    private static final int SET_ID_BITS = 06000;

    /** The kernel reads this much of a script's first line. */
    private static final int HEAD_BYTES = 256;

    private static final int MAX_INTERPRETERS = 4;
    private static final Pattern SCRIPT = Pattern.compile("#![ \\t]*([^\\s\\x00]+)");

    private Executables() {}

    /** Returns the file for an absolute path, or for a name on this process's {@code PATH}. */
    public static Path find(String name) {
        return ProgramFiles.findExecutable(name)
                .orElseThrow(() -> new ProgramException(
                        name.contains("/")
                                ? name + " is not an executable file"
                                : "there is no program '" + name + "' on PATH"));
    }

    /** Returns what keeps a file from running under the shim. If the kernel would refuse the file anyway, it may say nothing. */
    static Optional<String> refusal(Path file) {
        return refusal(file, 0);
    }

    private static Optional<String> refusal(Path file, int depth) {
        if (!Files.isRegularFile(file) || !Files.isExecutable(file) || depth > MAX_INTERPRETERS) {
            return Optional.empty();
        }
        try (FileChannel content = FileChannel.open(file)) {
            ByteBuffer head = read(content, 0, HEAD_BYTES);
            Matcher script = SCRIPT.matcher(UTF_8.decode(head.clear()));
            if (script.lookingAt()) {
                return refusal(Path.of(script.group(1)), depth + 1)
                        .map(reason -> "is a script for " + script.group(1) + ", which " + reason);
            }
            if (((int) Files.getAttribute(file, "unix:mode") & SET_ID_BITS) != 0) {
                return Optional.of("is setuid or setgid, so the loader would not preload the shim");
            }
            return head.getInt(0) == ELF_MAGIC
                    ? elfRefusal(content, head)
                    : Optional.of("is neither an ELF executable nor a script that begins with #!");
        } catch (IOException | IllegalArgumentException unreadable) {
            return Optional.of("cannot be read, so it is not known to be dynamically linked");
        }
    }

    private static Optional<String> elfRefusal(FileChannel content, ByteBuffer header) throws IOException {
        if (header.get(4) != ELFCLASS64 || header.getShort(18) != EM_X86_64) {
            return Optional.of("is not built for x86-64");
        }
        for (int i = 0; i < Short.toUnsignedInt(header.getShort(56)); i++) {
            ByteBuffer segment =
                    read(content, header.getLong(32) + (long) i * PROGRAM_HEADER_BYTES, PROGRAM_HEADER_BYTES);
            if (segment.getInt(0) == PT_INTERP) {
                String loader = new String(
                                read(content, segment.getLong(8), HEAD_BYTES).array(), UTF_8)
                        .replaceFirst("(?s)\0.*", "");
                return loader.endsWith("/ld-linux-x86-64.so.2")
                        ? Optional.empty()
                        : Optional.of("is loaded by " + loader + ", and only glibc's loader is supported");
            }
        }
        return Optional.of("is statically linked, so the shim cannot be preloaded into it; link it dynamically");
    }

    private static ByteBuffer read(FileChannel content, long position, int length) throws IOException {
        ByteBuffer bytes = UserMemory.newStruct(length);
        content.read(bytes, position);
        return bytes;
    }
}
