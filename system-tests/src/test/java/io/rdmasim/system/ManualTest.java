package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual is true: its scenarios load and its links lead somewhere. {@link GuidesTest} runs its commands. */
class ManualTest {
    static final Path README = Product.CHECKOUT.resolve("README.md");
    static final Path DOCS = Product.CHECKOUT.resolve("docs");

    @TempDir
    Path dir;

    /** A fragment gets a fabric first. */
    @Test
    void everyScenarioInTheDocsIsValid() throws Exception {
        List<String> scenarios = new ArrayList<>();
        for (Path page : pages()) {
            scenarios.addAll(blocks(page, "yaml"));
        }
        assertThat(scenarios).hasSizeGreaterThan(2);
        Files.writeString(
                dir.resolve("topology.dot"),
                blocks(DOCS.resolve("topologies.md"), "dot").get(0));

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

    @Test
    void theTableOfContentsListsEveryPage() throws IOException {
        Path contents = DOCS.resolve("README.md");
        assertThat(Files.readString(contents))
                .contains(pages().stream()
                        .filter(page -> !page.equals(README) && !page.equals(contents))
                        .map(page -> "](" + DOCS.relativize(page) + ")")
                        .toList());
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

    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-');
    }

    static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.walk(DOCS)) {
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
