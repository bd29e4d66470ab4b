package io.rdmasim.formats.programs;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.proto.ProgramFile;
import io.rdmasim.sim.scenario.program.Program;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** An executable, a library or another file that a run's programs have used, by its real path. */
public record FileChecksum(String path, String sha256) {
    /** As {@code sha256sum} writes it. That begins a line with a backslash if the path in it has escapes. */
    private static final Pattern LINE = Pattern.compile("(\\\\?)([0-9a-f]{64}) [ *](.+)", Pattern.DOTALL);

    public static FileChecksum of(Path file) {
        try (DigestInputStream in =
                new DigestInputStream(Files.newInputStream(file), MessageDigest.getInstance("SHA-256"))) {
            in.transferTo(OutputStream.nullOutputStream());
            return new FileChecksum(
                    file.toRealPath().toString(),
                    HexFormat.of().formatHex(in.getMessageDigest().digest()));
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java platform has SHA-256", e);
        }
    }

    /** Those of the executables and the files that the programs name. */
    public static List<FileChecksum> namedBy(List<Program> programs) {
        return ProgramFiles.namedBy(programs).stream().map(FileChecksum::of).toList();
    }

    /**
     * Throws {@link BadInputException} unless the programs would use the files that a run has recorded. One that they name
     * may have moved. Any other, such as a library, must be where it was.
     */
    public static void verify(Collection<FileChecksum> recorded, List<Program> programs) {
        List<FileChecksum> named = namedBy(programs);
        Set<String> before = recorded.stream().map(FileChecksum::sha256).collect(Collectors.toSet());
        Set<String> now = named.stream().map(FileChecksum::sha256).collect(Collectors.toSet());
        for (FileChecksum file : named) {
            if (!recorded.isEmpty() && !before.contains(file.sha256)) {
                throw file.mismatch("is not the file that the run used");
            }
        }
        for (FileChecksum file : recorded) {
            if (now.contains(file.sha256)) {
                continue;
            }
            if (!new File(file.path).isFile()) {
                throw file.mismatch("was loaded by the run's programs, and is missing");
            }
            if (!of(Path.of(file.path)).sha256.equals(file.sha256)) {
                throw file.mismatch("has changed since the run's programs loaded it");
            }
        }
    }

    /** Reads a file of {@link #line}s. */
    public static List<FileChecksum> read(Path file) {
        List<FileChecksum> checksums = new ArrayList<>();
        for (String line : TextFiles.read(file).lines().toList()) {
            Matcher parts = LINE.matcher(line);
            if (!parts.matches()) {
                throw new BadInputException(
                        file + ":" + (checksums.size() + 1), "is damaged: expected a SHA-256 and a path");
            }
            String path = parts.group(1).isEmpty() ? parts.group(3) : unescaped(parts.group(3));
            checksums.add(new FileChecksum(path, parts.group(2)));
        }
        return checksums;
    }

    public static FileChecksum decode(ProgramFile record) {
        return new FileChecksum(record.getPath(), record.getSha256());
    }

    public ProgramFile encode() {
        return ProgramFile.newBuilder().setPath(path).setSha256(sha256).build();
    }

    /** A line for {@code sha256sum --check}. */
    public String line() {
        String escaped = path.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
        return (escaped.equals(path) ? "" : "\\") + sha256 + "  " + escaped + "\n";
    }

    private static String unescaped(String path) {
        return Pattern.compile("\\\\[\\\\nr]")
                .matcher(path)
                .replaceAll(escape -> Matcher.quoteReplacement(escape.group().translateEscapes()));
    }

    private BadInputException mismatch(String how) {
        return new BadInputException(path, how + "; a run repeats only with the same executables, libraries and files");
    }
}
