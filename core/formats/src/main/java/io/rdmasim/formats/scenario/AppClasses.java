package io.rdmasim.formats.scenario;

import io.rdmasim.api.App;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.engine.Digest;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Where users' apps are loaded from. Each instance loads its classes anew, so a rebuilt jar takes effect with the next run. */
public final class AppClasses {
    /** The environment variable that gives a process its classpath. */
    public static final String VARIABLE = "RDMASIM_CLASSPATH";

    /** For a scenario that is only read: its apps' classes are not looked for, and cannot run. */
    public static final AppClasses NOT_NEEDED = new AppClasses(List.of(), "", null);

    private final List<Path> entries;
    private final String place;
    private final @Nullable ClassLoader loader;

    private AppClasses(List<Path> entries, String place, @Nullable ClassLoader loader) {
        this.place = place;
        this.entries = entries;
        this.loader = loader;
    }

    /** Returns the classes that the calling thread can see, such as those of a test. */
    public static AppClasses ofCaller() {
        return new AppClasses(List.of(), "", Thread.currentThread().getContextClassLoader());
    }

    /**
     * Parses a classpath as Java does: folders, jars, and {@code folder/*} for all the jars in a folder. {@code place}
     * says where it was given.
     */
    public static AppClasses of(String classpath, String place) {
        List<Path> entries = new ArrayList<>();

        for (String entry : classpath.split(File.pathSeparator, -1)) {
            try {
                for (Path path : entry.isBlank() ? List.<Path>of() : expand(entry.strip())) {
                    if (!Files.isDirectory(path)) {
                        new ZipFile(path.toFile()).close();
                    }
                    entries.add(path.toAbsolutePath());
                }
            } catch (IOException | InvalidPathException e) {
                String cause = e instanceof ZipException
                        ? "neither a folder nor a jar"
                        : e instanceof IOException failure ? BadInputException.describe(failure) : e.getMessage();
                throw new BadInputException(place, entry + ": " + cause);
            }
        }
        return loading(entries, place);
    }

    /** Returns the classpath with absolute paths, for another process. */
    public String classpath() {
        return entries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    /**
     * Returns the name of each entry by its fingerprint, in order. A folder and the jar that is made of it have the
     * same fingerprint.
     */
    public Map<String, String> fingerprints() {
        Map<String, String> names = new LinkedHashMap<>();
        entries.forEach(entry -> names.putIfAbsent(fingerprint(entry), String.valueOf(entry.getFileName())));
        return names;
    }

    /**
     * Returns only the entries that another process had, in that process's order. This lets a service hold several
     * builds side by side.
     */
    public AppClasses matching(Map<String, String> wanted) {
        Map<String, Path> here = new HashMap<>();
        entries.forEach(entry -> here.put(fingerprint(entry), entry));
        List<Path> chosen = new ArrayList<>();
        wanted.forEach((fingerprint, name) -> {
            Path entry = here.get(fingerprint);
            if (entry == null) {
                throw new BadInputException(
                        place,
                        "the run's apps need the classes of '%s' exactly as they were built, but %s"
                                .formatted(
                                        name,
                                        entries.isEmpty()
                                                ? "no classpath is given"
                                                : "they are not in " + classpath()));
            }
            chosen.add(entry);
        });
        return loading(chosen, place);
    }

    boolean isNeeded() {
        return loader != null;
    }

    /** Loads a class without initializing it. The name {@code a.B.C} also finds the nested class {@code a.B$C}. */
    Class<?> load(Setting name) {
        for (String binary = name.text(); binary.contains("."); binary = binary.replaceFirst("\\.([^.]*)$", "\\$$1")) {
            try {
                return Class.forName(binary, false, loader);
            } catch (ClassNotFoundException e) {
                // The next turn tries the name as that of a nested class.
            }
        }
        throw name.error("there is no class " + name.text()
                + (entries.isEmpty() ? "; give its jar or folder with --classpath" : " in " + classpath()));
    }

    private static List<Path> expand(String entry) throws IOException {
        if (!entry.endsWith("*")) {
            return List.of(Path.of(entry));
        }
        try (Stream<Path> files = Files.list(Path.of(entry.substring(0, entry.length() - 1)))) {
            return files.filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
                    .sorted()
                    .toList();
        }
    }

    private static AppClasses loading(List<Path> entries, String place) {
        URL[] urls = new URL[entries.size()];
        for (int i = 0; i < urls.length; i++) {
            try {
                urls[i] = entries.get(i).toUri().toURL();
            } catch (IOException e) {
                throw BadInputException.of(entries.get(i), e);
            }
        }
        return new AppClasses(entries, place, new URLClassLoader(urls, App.class.getClassLoader()));
    }

    private static String fingerprint(Path entry) {
        NavigableMap<String, Long> checksums = new TreeMap<>();
        try (FileSystem jar = Files.isDirectory(entry) ? null : FileSystems.newFileSystem(entry);
                Stream<Path> files = Files.walk(jar == null ? entry : jar.getPath("/"))) {
            Path root = jar == null ? entry : jar.getPath("/");
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                CRC32 crc = new CRC32();
                crc.update(Files.readAllBytes(file));
                checksums.put(root.relativize(file).toString().replace(File.separatorChar, '/'), crc.getValue());
            }
        } catch (IOException e) {
            throw BadInputException.of(entry, e);
        }
        return HexFormat.of().toHexDigits(Digest.fold(Digest.EMPTY, checksums.toString()));
    }
}
