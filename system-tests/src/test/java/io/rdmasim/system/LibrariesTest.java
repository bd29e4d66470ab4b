package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The jars of the archive, which all its programs share. */
class LibrariesTest {
    @Test
    void noLibraryIsThereTwice() throws IOException {
        assertThat(jars(home()).stream().map(jar -> jar.getFileName().toString().replaceAll("^modified-|-\\d.*", "")))
                .as("names without versions")
                .contains("org.apache.kafka.kafka-clients", "io.quarkus.quarkus-core", "io.rdmasim.rdmasim-sim")
                .doesNotHaveDuplicates();
        Map<Map<String, Long>, Path> byContents = new HashMap<>();
        for (Path jar : jars(home())) {
            assertThat(byContents.put(checksums(jar), jar))
                    .as("a copy of %s", jar)
                    .isNull();
        }
    }

    @Test
    void theJarsAreExactlyThoseThatTheProgramsName() throws IOException {
        Set<Path> named = new TreeSet<>();
        for (Path program : List.of(own("cli"), own("broker"))) {
            named.addAll(classPath(program));
        }
        for (String program : List.of("node-service", "switch-service", "sm-service", "server")) {
            named.addAll(classPath(home().resolve("lib/" + program + ".jar")));
        }
        assertThat(jars(home())).containsExactlyInAnyOrderElementsOf(named);
    }

    /** Quarkus takes the classes that it rewrites out of a library's jar, so two applications could differ in what is left. */
    @ParameterizedTest
    @ValueSource(strings = {"node-service", "switch-service", "sm-service", "scenario-runner/server"})
    void aQuarkusApplicationGetsTheJarsThatItWasBuiltWith(String module) throws IOException {
        assertThat(jars(Product.CHECKOUT.resolve(module).resolve("target/lib")))
                .isNotEmpty()
                .allSatisfy(
                        built -> assertThat(checksums(home().resolve("lib/lib").resolve(built.getFileName())))
                                .as("%s", built)
                                .isEqualTo(checksums(built)));
    }

    @Test
    void theCommandLineCarriesNoQuarkus() throws IOException {
        List<String> files = new ArrayList<>();
        for (Path jar : classPath(own("cli"))) {
            files.addAll(checksums(jar).keySet());
        }
        assertThat(files.stream()
                        .filter(file -> file.endsWith(".class"))
                        .map(file -> file.replaceAll("^(\\w+/\\w+)/.*", "$1"))
                        .distinct())
                .contains("io/rdmasim", "org/apache")
                .doesNotContain("io/quarkus", "io/smallrye", "io/vertx", "io/netty", "org/jboss", "jakarta/ws");
    }

    private static Path home() throws IOException {
        return Product.executable().getParent().getParent();
    }

    private static Path own(String module) throws IOException {
        String version = Files.readString(home().resolve("VERSION")).strip();
        return home().resolve("lib/lib/io.rdmasim.rdmasim-" + module + "-" + version + ".jar");
    }

    private static List<Path> jars(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".jar")).toList();
        }
    }

    /** A program's jar, and those that its manifest names. */
    private static List<Path> classPath(Path program) throws IOException {
        try (JarFile jar = new JarFile(program.toFile())) {
            String names = jar.getManifest().getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
            return Stream.concat(
                            Stream.of(program),
                            Stream.of(names.strip().split(" +")).map(program::resolveSibling))
                    .toList();
        }
    }

    private static Map<String, Long> checksums(Path file) throws IOException {
        try (JarFile jar = new JarFile(file.toFile())) {
            return jar.stream().collect(Collectors.toMap(ZipEntry::getName, ZipEntry::getCrc));
        }
    }
}
