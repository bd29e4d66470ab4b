package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual is true: its commands run, its scenarios load and its links lead somewhere. */
class ManualTest {
    private static final Path README = Product.CHECKOUT.resolve("README.md");
    private static final Path DOCS = Product.CHECKOUT.resolve("docs");

    @TempDir
    Path dir;

    @Test
    @Tag("slow")
    void theReadmesCommandsRunAndItsStormRecoversEveryConnection() throws Exception {
        for (String name : List.of("rdmasim", "scenarios")) {
            Files.createSymbolicLink(dir.resolve(name), Product.CHECKOUT.resolve(name));
        }
        List<String> commands = blocks(README, "sh").stream()
                .flatMap(String::lines)
                .filter(line -> line.startsWith("./rdmasim "))
                .toList();
        assertThat(commands.get(0)).startsWith("./rdmasim run scenarios/reconnect-storm.yaml");

        for (String command : commands) {
            type(command);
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
    void theTutorialsCommandsPrintWhatItShows() throws Exception {
        assertThat(checkConsole(DOCS.resolve("tutorial.md"))).isGreaterThan(5);
    }

    @Test
    void theReadmesRealProgramPrintsWhatItShows() throws Exception {
        Product.require(Product.succeeds("sh", "-c", "command -v rping"), "rping is not installed");
        Files.createSymbolicLink(dir.resolve("rdmasim"), Product.CHECKOUT.resolve("rdmasim"));
        assertThat(checkConsole(README)).isOne();
    }

    /** Types a page's commands, checks their output against the page, and returns how many there were. */
    private int checkConsole(Path page) throws Exception {
        String[] steps = String.join("", blocks(page, "console")).substring(2).split("\n\\$ ", -1);
        for (String step : steps) {
            List<String> shown = step.lines().toList();
            assertThat(type(shown.get(0)).lines())
                    .as(shown.get(0))
                    .isNotEmpty()
                    .containsAll(shown.subList(1, shown.size()));
        }
        return steps.length;
    }

    /** A fragment gets a fabric first. */
    @Test
    void everyScenarioInTheDocsIsValid() throws Exception {
        List<String> scenarios = new ArrayList<>();
        for (Path page : pages()) {
            scenarios.addAll(blocks(page, "yaml"));
        }
        assertThat(scenarios).hasSizeGreaterThan(2);

        for (String yaml : scenarios) {
            String whole =
                    yaml.contains("duration:") ? yaml : "duration: 1s\nfabric: {topology: 'fat-tree:4'}\n" + yaml;
            Path file = Files.writeString(dir.resolve("shown.yaml"), whole);
            Product.rdmasim("validate", file, "--classpath", compiledApps()).expect(0);
        }
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        for (Path page : pages()) {
            for (MatchResult link : Pattern.compile("]\\(([^):#]*)(?:#([^)]*))?\\)")
                    .matcher(Files.readString(page))
                    .results()
                    .toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("%s in %s", link.group(), page).exists();
                if (link.group(2) != null) {
                    assertThat(Files.readAllLines(target).stream()
                                    .filter(line -> line.startsWith("#"))
                                    .map(ManualTest::anchor))
                            .as("%s in %s", link.group(), page)
                            .contains(link.group(2));
                }
            }
        }
    }

    /** The app that apps.md shows. */
    private Path compiledApps() throws IOException {
        Path classes = dir.resolve("classes");
        if (!Files.exists(classes)) {
            Path source = Files.writeString(
                    dir.resolve("Knock.java"),
                    "package com.example; import io.rdmasim.api.*;"
                            + blocks(DOCS.resolve("apps.md"), "java").get(0));
            assertThat(ToolProvider.getSystemJavaCompiler()
                            .run(null, null, null, "-proc:none", "-d", classes.toString(), source.toString()))
                    .isZero();
        }
        return classes;
    }

    private String type(String line) throws Exception {
        return Product.command(
                        "sh",
                        "-c",
                        "cd \"$1\" && PATH=$2:$PATH && " + line,
                        "sh",
                        dir,
                        Product.executable().getParent())
                .expect(0)
                .out();
    }

    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-');
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(DOCS)) {
            return Stream.concat(
                            Stream.of(README),
                            files.filter(file -> file.toString().endsWith(".md"))
                                    .sorted())
                    .toList();
        }
    }

    static List<String> blocks(Path page, String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(page))
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
