package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of the README and of the guides run, and print the lines that those pages show. */
@Tag("slow")
class GuidesTest {
    private static final Path GUIDES = ManualTest.DOCS.resolve("guides");

    /** A scenario that the reader is told to save has the file's name as its first line. */
    private static final Pattern FILE_NAME = Pattern.compile("# (\\S+\\.yaml)\n");

    @TempDir
    Path dir;

    private String javaOptions = System.getenv().getOrDefault("JAVA_OPTS", "");

    @Test
    void theReadmesCommandsRunAndItsStormRecoversEveryConnection() throws Exception {
        linkTheCheckout();
        List<String> commands = ManualTest.blocks(ManualTest.README, "sh").stream()
                .flatMap(String::lines)
                .filter(line -> line.startsWith("./rdmasim "))
                .toList();
        assertThat(commands.get(0)).startsWith("./rdmasim run scenarios/reconnect-storm.yaml");

        for (String command : commands) {
            type(command).expect(0);
        }

        JsonNode metrics;
        try (Stream<Path> runs = Files.list(dir.resolve("runs"))) {
            metrics = Json.read(runs.sorted().findFirst().orElseThrow().resolve("summary.json"))
                    .required("metrics");
        }
        long wanted = metrics.required("connections.wanted").asLong();
        assertThat(wanted).isGreaterThanOrEqualTo(50_000);
        assertThat(metrics.required("fabric.hosts").asLong()).isEqualTo(1024);
        assertThat(metrics.required("connections.up").asLong()).isEqualTo(wanted);
        assertThat(metrics.required("connections.never_lost").asLong()).isZero();
        assertThat(metrics.required("wc.RETRY_EXC_ERR").asLong()).isPositive();
    }

    @Test
    void theReadmesRunsPrintWhatItShows() throws Exception {
        Product.require(Product.succeeds("sh", "-c", "command -v rping"), "rping is not installed");
        linkTheCheckout();
        assertThat(follow(ManualTest.README)).isEqualTo(3);
    }

    @Test
    void theTutorial() throws Exception {
        assertThat(follow(GUIDES.resolve("tutorial.md"))).isGreaterThan(5);
    }

    @Test
    void choosingATimeout() throws Exception {
        assertThat(follow(GUIDES.resolve("choosing-a-timeout.md"))).isGreaterThan(3);
    }

    @Test
    void planningARollingUpgrade() throws Exception {
        Product.require(Product.succeeds("sh", "-c", "command -v jq"), "jq is not installed");
        assertThat(follow(GUIDES.resolve("rolling-upgrade.md"))).isGreaterThan(3);
    }

    @Test
    void startingFromACapture() throws Exception {
        Files.copy(GUIDES.resolve("rnr.pcap"), dir.resolve("rnr.pcap"));
        assertThat(follow(GUIDES.resolve("from-a-capture.md"))).isGreaterThan(3);
    }

    @Test
    void testingAProgramInCi() throws Exception {
        copyTheCExample();
        assertThat(follow(GUIDES.resolve("testing-in-ci.md"), GuidesTest::masked))
                .isGreaterThan(3);
        assertThat(dir.resolve("results/rdmasim.xml"))
                .content()
                .contains("<testcase")
                .doesNotContain("<failure");
    }

    @Test
    void findingARaceInACProgram() throws Exception {
        Product.require(Product.succeeds("sh", "-c", "command -v gdb"), "gdb is not installed");
        copyTheCExample();
        assertThat(follow(GUIDES.resolve("programs-tutorial.md"), GuidesTest::masked))
                .isGreaterThan(10);
    }

    @Test
    void fromAFailedStormToItsCause() throws Exception {
        linkTheCheckout();
        assertThat(follow(GUIDES.resolve("failed-storm.md"))).isGreaterThan(5);
    }

    private int follow(Path page) throws Exception {
        return follow(page, UnaryOperator.identity());
    }

    /**
     * Saves a page's scenarios, types its commands, and returns how many commands there were. Each must print the lines
     * that the page shows, in that order, and must fail exactly if one of them says so.
     */
    private int follow(Path page, UnaryOperator<String> mask) throws Exception {
        for (String yaml : ManualTest.blocks(page, "yaml")) {
            Matcher name = FILE_NAME.matcher(yaml);
            if (name.lookingAt()) {
                Files.writeString(dir.resolve(name.group(1)), yaml);
            }
        }
        String[] steps = String.join("", ManualTest.blocks(page, "console"))
                .replace("\\\n", "")
                .substring(2)
                .split("\n\\$ ", -1);
        for (String step : steps) {
            String command = step.lines().findFirst().orElseThrow();
            List<String> shown = step.lines()
                    .skip(1)
                    .filter(line -> !line.equals("..."))
                    .map(mask)
                    .toList();
            Product.Result result = type(command).expect(step.contains("\nFAILED") ? 1 : 0);
            if (!shown.isEmpty()) {
                assertThat(result.out().lines().map(mask)).as(command).containsSubsequence(shown);
            }
        }
        return steps.length;
    }

    private Product.Result type(String command) throws Exception {
        return Product.command(
                "env",
                "--chdir=" + dir,
                "PATH=" + Product.executable().getParent() + ":" + System.getenv("PATH"),
                "JAVA_OPTS=" + javaOptions,
                "sh",
                "-c",
                command);
    }

    private void linkTheCheckout() throws IOException {
        for (String name : List.of("rdmasim", "scenarios")) {
            Files.createSymbolicLink(dir.resolve(name), Product.CHECKOUT.resolve(name));
        }
    }

    private void copyTheCExample() throws Exception {
        Product.require(
                Product.succeeds("sh", "-c", "which cc make patch && test -f /usr/include/rdma/rdma_cma.h"),
                "the example needs cc, make, patch and the headers of librdmacm");
        Product.command("sh", "-c", "cp examples/c-reconnect/* \"$1\" && make -C \"$1\" clean", "sh", dir)
                .expect(0);
        javaOptions += " -Drdmasim.require-network-namespace=true";
    }

    /** Hides addresses, PSNs and what is finer than 10 ms, all of which depend on the compiler and the libraries. */
    private static String masked(String line) {
        return line.replaceAll("0x\\p{XDigit}+( -+)?", "0x").replaceAll("(\\d\\.\\d\\d)\\d+", "$1");
    }
}
