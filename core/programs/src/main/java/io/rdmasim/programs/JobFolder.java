package io.rdmasim.programs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.Descriptors;
import io.rdmasim.sim.linux.ProgramException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The private folder of one started program and its children. They hold it open at a fixed descriptor and know its parts by fixed
 * names, since the length of every path decides addresses, and addresses reach the wire.
 */
final class JobFolder {
    private static final String OPEN_FOLDER = "/proc/self/fd/" + Descriptors.LIMIT;
    private static final String HOME = "/run/rdmasim";
    private static final String PRELOAD = "LD_PRELOAD=";
    private static final String TUNABLES = "GLIBC_TUNABLES=";
    private static final String SHIM = OPEN_FOLDER + "/" + ShimListener.SHIM;

    /** With restartable sequences, sched_getcpu would read the real processor's number from memory. */
    private static final String NO_RSEQ = "glibc.pthread.rseq=0";

    /** The folders that a program sees, by their names in this one. */
    private static final Map<String, String> PRIVATE_FOLDERS = Map.of("home", HOME, "shm", "/dev/shm");

    private static final Map<String, String> FIXED_ENVIRONMENT = Map.of(
            "PATH",
            "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
            "HOME",
            HOME,
            "TMPDIR",
            HOME,
            "LANG",
            "C.UTF-8",
            "TZ",
            "UTC",
            "TERM",
            "dumb");

    private static final Pattern REFUSED = Pattern.compile("rdmasim-refused (\\d+) (.*)");
    private static final int MAX_LOADER_OUTPUT = 1 << 16;

    final String label;

    private final Path path;
    private final Path workingFolder;
    private final AtomicInteger processes = new AtomicInteger();
    private volatile @Nullable ShimConnection lifeline;

    JobFolder(Path session, int number, String label, Command command, Path executable) throws IOException {
        this.label = label;
        path = Files.createDirectory(session.resolve(Integer.toString(number)));
        for (String name : PRIVATE_FOLDERS.keySet()) {
            Files.createDirectory(path.resolve(name));
        }
        for (String name : List.of(ShimListener.SHIM, ShimListener.SOCKET)) {
            Files.createSymbolicLink(path.resolve(name), session.resolve(name));
        }
        Files.createSymbolicLink(path.resolve("bin"), executable.getParent());
        String given = command.folder();
        workingFolder = given == null ? path.resolve("home") : Path.of(given);
        for (String file : command.files()) {
            FileUtils.copyToDirectory(new File(file), path.resolve("home").toFile());
        }

        NavigableMap<String, String> environment = new TreeMap<>(FIXED_ENVIRONMENT);
        environment.putAll(command.environment());
        List<String> words = new ArrayList<>(List.of(OPEN_FOLDER + "/bin/" + executable.getFileName()));
        words.addAll(
                withShim(environment.entrySet().stream().map(Object::toString).toList()));
        words.add("");
        words.addAll(command.arguments());
        Files.writeString(path.resolve("command"), String.join("\0", words) + '\0');
    }

    static List<String> withShim(List<String> environment) {
        List<String> entries = new ArrayList<>(environment);
        String preloaded = entries.stream()
                .filter(entry -> entry.startsWith(PRELOAD))
                .findFirst()
                .orElse(PRELOAD)
                .substring(PRELOAD.length());
        entries.removeIf(entry -> entry.startsWith(PRELOAD));
        boolean first = preloaded.equals(SHIM) || preloaded.startsWith(SHIM + ":");
        entries.add(PRELOAD + (first ? preloaded : preloaded.isEmpty() ? SHIM : SHIM + ":" + preloaded));
        // Of two values for one tunable, glibc uses the later.
        entries.replaceAll(
                entry -> entry.startsWith(TUNABLES) && !entry.endsWith(NO_RSEQ) ? entry + ":" + NO_RSEQ : entry);
        if (entries.stream().noneMatch(entry -> entry.startsWith(TUNABLES))) {
            entries.add(TUNABLES + NO_RSEQ);
        }
        return entries;
    }

    static String realPath(String path) {
        return PRIVATE_FOLDERS.entrySet().stream()
                .filter(folder -> isWithin(path, folder.getValue()))
                .map(folder -> OPEN_FOLDER + "/" + folder.getKey()
                        + path.substring(folder.getValue().length()))
                .findFirst()
                .orElse(path);
    }

    String programPath(String real) {
        for (Map.Entry<String, String> folder : PRIVATE_FOLDERS.entrySet()) {
            String prefix = path.resolve(folder.getKey()).toString();
            if (isWithin(real, prefix)) {
                return folder.getValue() + real.substring(prefix.length());
            }
        }
        return real;
    }

    Path path() {
        return path;
    }

    /** Whether a file is the shim, or lies in a program's private folder. */
    boolean isPrivate(Path file) {
        return file.startsWith(requireNonNull(path.getParent()));
    }

    ProcessBuilder launch(boolean requireNamespace) {
        ProcessBuilder builder = new ProcessBuilder(
                        path.resolveSibling(ShimListener.LAUNCHER).toString(),
                        path.toString(),
                        requireNamespace ? "required" : "optional")
                .directory(workingFolder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.appendTo(loaderOutput().toFile()))
                .redirectErrorStream(true);
        builder.environment().clear();
        return builder;
    }

    /** Takes what has been printed before the shim could run. It throws if the launcher or the shim reports a refusal there. */
    byte[] takeLoaderOutput() throws IOException {
        byte[] bytes;
        try (InputStream output = Files.newInputStream(loaderOutput())) {
            bytes = output.readNBytes(MAX_LOADER_OUTPUT);
        }
        Files.write(loaderOutput(), new byte[0]);
        Matcher refused = REFUSED.matcher(new String(bytes, UTF_8));
        if (refused.find()) {
            throw new ProgramException("this system refuses " + refused.group(2) + ", with errno " + refused.group(1)
                    + ", so the program was not started");
        }
        return bytes;
    }

    /** Keeps the launcher's socket, whose closing makes the kernel kill all the program's processes. */
    void hold(@Nullable ShimConnection socket) {
        lifeline = socket;
    }

    void processStarted() {
        processes.incrementAndGet();
    }

    void processEnded() {
        if (processes.decrementAndGet() == 0) {
            Optional.ofNullable(lifeline).ifPresent(ShimConnection::close);
            FileUtils.deleteQuietly(path.toFile());
        }
    }

    private Path loaderOutput() {
        return path.resolve("loader-output");
    }

    private static boolean isWithin(String path, String folder) {
        return path.equals(folder) || path.startsWith(folder + "/");
    }
}
