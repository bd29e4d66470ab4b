package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of the tutorial for C programs print what it shows, in a copy of its example. */
class ProgramsTutorialTest {
    @TempDir
    Path dir;

    @Test
    @Tag("slow")
    void itsCommandsFindTheRaceAndFixIt() throws Exception {
        Product.require(
                Product.succeeds("sh", "-c", "which cc make patch gdb && test -f /usr/include/rdma/rdma_cma.h"),
                "the tutorial needs cc, make, patch, gdb and the headers of librdmacm");
        Product.command("sh", "-c", "cp examples/c-reconnect/* \"$1\" && make -C \"$1\" clean", "sh", dir)
                .expect(0);
        String[] steps = String.join(
                        "", ManualTest.blocks(Product.CHECKOUT.resolve("docs/programs-tutorial.md"), "console"))
                .substring(2)
                .split("\n\\$ ", -1);

        assertThat(steps).hasSizeGreaterThan(10);
        for (String step : steps) {
            String command = step.lines().findFirst().orElseThrow();
            List<String> shown =
                    step.lines().skip(1).map(ProgramsTutorialTest::masked).toList();
            String printed =
                    type(command).expect(step.contains("\nFAILED") ? 1 : 0).out();
            assertThat(printed.lines().map(ProgramsTutorialTest::masked))
                    .as(command)
                    .containsAll(shown);
        }
    }

    private Product.Result type(String command) throws Exception {
        return Product.command(
                "env",
                "--chdir=" + dir,
                "PATH=" + Product.executable().getParent() + ":" + System.getenv("PATH"),
                "JAVA_OPTS=-Drdmasim.require-network-namespace=true",
                "sh",
                "-c",
                command);
    }

    /** Hides addresses, PSNs and what is finer than 10 ms, all of which depend on the compiler and the libraries. */
    private static String masked(String line) {
        return line.replaceAll("0x\\p{XDigit}+( -+)?", "0x").replaceAll("(\\d\\.\\d\\d)\\d+", "$1");
    }
}
