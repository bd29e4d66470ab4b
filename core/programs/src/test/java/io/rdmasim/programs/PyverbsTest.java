package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.programs.ProgramRig.Result;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs Python with pyverbs: a small client and server, and rdma-core's own test suite. */
@Tag("slow")
class PyverbsTest {
    private static final String PYTHON = "/usr/bin/python3";
    private static final Path SUITE = Path.of("/usr/share/doc/rdma-core/tests");

    /** The only reasons for which the suite may skip a test. docs/conformance.md groups them. */
    private static final Pattern MISSING_FEATURE = Pattern.compile(String.join(
            "|",
            "MLX5 device",
            "EFA device",
            "Huge pages",
            "cuda",
            "PCI device",
            "ODP",
            "Device memory",
            "dmabuf",
            "XRCD",
            "Parent Domain",
            "Extended CQ",
            "Rereg MR",
            "real time",
            "Importing a device",
            "QP type 8",
            "Raw Packet QP",
            "by root on Ethernet"));

    /** On InfiniBand the suite also skips its tests of RoCE, and the one that needs an empty entry in the GID table. */
    private static final Pattern NOT_ON_INFINIBAND =
            Pattern.compile("skip RoCE test|No supported port|All gid indices");

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void aClientAndAServerTalk(String linkLayer) {
        ProgramRig.need(PYTHON);
        Result result = ProgramRig.repeatable("""
                fabric: {%s}
                apps:
                  - {app: program, name: server, hosts: h1, command: %s %s}
                  - {app: program, name: client, hosts: h0, command: %2$s %3$s h1 hello, start: 100ms}
                """.formatted(
                                PingpongTest.star(linkLayer),
                                PYTHON,
                                ProgramRig.CHECKOUT.resolve("core/programs/src/test/python/echo.py")))
                .succeeded("server", "client");
        assertThat(result.lines()).containsExactlyInAnyOrder("h1 got hello", "h0 got HELLO");
        assertThat(result.notSimulated()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"infiniband, 178", "roce, 176"})
    void rdmaCoresSuitePassesExceptForAtomicWrite(String linkLayer, int skipped, @TempDir Path folder)
            throws IOException {
        ProgramRig.need(PYTHON, "ip");
        Result result = ProgramRig.run("""
                fabric: {%s}
                apps:
                  - {app: program, name: suite, hosts: h1, command: %s -B %s -v}
                """.formatted(
                PingpongTest.star(linkLayer), PYTHON, unpackSuite(folder).resolve("run_tests.py")));
        assertThat(result.lines())
                .filteredOn(line -> line.matches("(ERROR|FAIL): .*"))
                .as(result.output())
                .singleElement(InstanceOfAssertFactories.STRING)
                .contains("test_qp_ex_rc_atomic_write");
        assertThat(result.output()).contains("Ran 273 tests", "FAILED (errors=1, skipped=" + skipped + ")");
        assertThat(result.lines())
                .filteredOn(line -> line.contains("... skipped "))
                .hasSize(skipped)
                .map(line -> line.substring(line.indexOf("... skipped ")))
                .allMatch(reason -> MISSING_FEATURE.matcher(reason).find()
                        || (linkLayer.equals("infiniband")
                                && NOT_ON_INFINIBAND.matcher(reason).find()));
        assertThat(result.notSimulated()).isEmpty();
    }

    /** Copies the suite, whose larger files Debian has compressed. */
    private static Path unpackSuite(Path folder) throws IOException {
        Path tests = Files.createDirectory(folder.resolve("tests"));
        try (DirectoryStream<Path> files = Files.newDirectoryStream(SUITE, "*.{py,gz}")) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                try (InputStream in = Files.newInputStream(file)) {
                    Files.copy(
                            name.endsWith(".gz") ? new GZIPInputStream(in) : in,
                            tests.resolve(name.replace(".gz", "")));
                }
            }
        }
        return tests;
    }
}
