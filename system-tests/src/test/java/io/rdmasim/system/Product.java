package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import io.rdmasim.kafka.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** The packaged product, run as a user runs it, and the outside things that tests need. */
final class Product {
    static final Path CHECKOUT = Path.of(System.getProperty("rdmasim.checkout"));

    private static final Duration LIMIT = Duration.ofMinutes(10);

    /** A command that has ended. */
    record Result(int status, String out, String err) {
        Result expect(int wanted) {
            assertThat(status).as("exit status; output:%n%s%s", out, err).isEqualTo(wanted);
            assertThat(err).as("no stack trace").doesNotContain("\tat ");
            return this;
        }
    }

    /** A command that is running. */
    record Running(Process process, Path out, Path err) {
        Result await() throws IOException, InterruptedException {
            if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
                process.destroy();
                throw new AssertionError("still running after " + LIMIT + ":\n" + Files.readString(err));
            }
            Result result = new Result(process.exitValue(), Files.readString(out), Files.readString(err));
            Files.delete(out);
            Files.delete(err);
            return result;
        }
    }

    private Product() {}

    static Result rdmasim(Object... arguments) throws IOException, InterruptedException {
        return start(arguments).await();
    }

    static Running start(Object... arguments) throws IOException {
        return startCommand(
                Stream.concat(Stream.of(executable()), Arrays.stream(arguments)).toArray());
    }

    static Path executable() throws IOException {
        try (Stream<Path> homes = Files.list(CHECKOUT.resolve("dist/target/home"))) {
            return homes.findFirst().orElseThrow().resolve("bin/rdmasim");
        }
    }

    static Result command(Object... words) throws IOException, InterruptedException {
        return startCommand(words).await();
    }

    /** Runs a scenario that must pass, and returns its summary. */
    static JsonNode run(Object scenario, Path out, Object... options) throws IOException, InterruptedException {
        rdmasim(Stream.concat(Stream.of("run", scenario, "--out", out), Arrays.stream(options))
                        .toArray())
                .expect(0);
        return Json.read(out.resolve("summary.json"));
    }

    static void assertSameResult(JsonNode summary, JsonNode other) {
        assertThat(other.required("metrics")).isEqualTo(summary.required("metrics"));
        assertThat(other.required("digest")).isEqualTo(summary.required("digest"));
    }

    /** A file of the shared material beside the checkout. That is no part of a clone, so even in CI a test may go without it. */
    static Path shared(String name) {
        Path file = CHECKOUT.resolveSibling("shared").resolve(name);
        Assumptions.assumeTrue(Files.exists(file), "needs ../shared/" + name);
        return file;
    }

    static boolean succeeds(Object... words) throws InterruptedException {
        try {
            return command(words).status() == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }

    /** Skips the test, except in CI, where nothing may be missing. */
    static void require(boolean present, String reason) {
        if (System.getenv("CI") != null) {
            assertThat(present).as(reason).isTrue();
        }
        Assumptions.assumeTrue(present, reason);
    }

    static void await(String what, Callable<Boolean> done) throws Exception {
        for (Deadline deadline = new Deadline(Duration.ofMinutes(2)); !done.call(); Deadline.pause()) {
            assertThat(deadline.hasPassed())
                    .as("timed out waiting until " + what)
                    .isFalse();
        }
    }

    static Running startCommand(Object... words) throws IOException {
        Path out = Files.createTempFile("rdmasim", ".out");
        Path err = Files.createTempFile("rdmasim", ".err");
        Process process = new ProcessBuilder(
                        Arrays.stream(words).map(String::valueOf).toList())
                .directory(CHECKOUT.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        return new Running(process, out, err);
    }
}
