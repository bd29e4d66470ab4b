package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the archive carries beside the programs, used where it has been unpacked. {@link NewcomerTest} runs a storm there. */
@Tag("slow")
class ArchiveTest {
    @TempDir
    static Path dir;

    private static Path home;

    @BeforeAll
    static void unpack() throws Exception {
        home = Files.createDirectory(dir.resolve("my tools"));
        Product.command("sh", "-c", "tar -xzf dist/target/rdmasim-*.tar.gz --strip-components 1 -C \"$1\"", "sh", home)
                .expect(0);
    }

    @Test
    void itHasTheJavadocOfThePublicPackagesAndOfNoOther() throws Exception {
        assertThat(Files.readAllLines(home.resolve("docs/api/element-list")))
                .containsExactly("io.rdmasim.api", "io.rdmasim.testing");
        assertThat(home.resolve("docs/api/index.html")).exists();
        assertThat(home.resolve("docs/api/io/rdmasim/testing/TestFabric.html"))
                .content()
                .contains("../api/App.html");
    }

    @Test
    void theCProgramIsBuiltAndRuns() throws Exception {
        Product.require(
                Files.exists(Path.of("/usr/include/rdma/rdma_cma.h")) && Product.succeeds("make", "--version"),
                "needs make and librdmacm-dev");

        assertThat(
                        type(
                                "cd examples/c-reconnect && patch -p1 <fix.patch && make && ../../rdmasim run scenario.yaml --allow-programs"))
                .contains("2 of 2 expectations held");
    }

    @Test
    void theJavaAppIsBuiltTestedAndRunAsItsReadmeSays() throws Exception {
        String printed = type(String.join("", ManualTest.blocks(home.resolve("examples/custom-app/README.md"), "sh")));

        assertThat(printed).contains("expectations held");
        assertThat(home.resolve("examples/custom-app/target/surefire-reports/io.rdmasim.example.KeeperTest.txt"))
                .content()
                .containsPattern("Tests run: [1-9]\\d*, Failures: 0, Errors: 0");
    }

    private static String type(String commands) throws Exception {
        return Product.command("env", "-C", home, "sh", "-e", "-c", commands)
                .expect(0)
                .out();
    }
}
