package io.rdmasim.programs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Metrics;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.LocalRun;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assumptions;

/** Runs scenarios with real programs, each always in an empty network namespace. */
final class ProgramRig {
    static final Path CHECKOUT = Path.of(System.getProperty("rdmasim.checkout"));

    static {
        System.setProperty(NativeLauncher.REQUIRE_NAMESPACE_PROPERTY, "true");
    }

    /** What a run gave. */
    record Result(Scenario scenario, Tally tally, List<Event> events) {
        String digest() {
            return tally.digest();
        }

        long metric(String name) {
            Map<String, Number> metrics = Metrics.of(scenario, tally, List.of(), List.of());
            assertThat(metrics).containsKey(name);
            return metrics.get(name).longValue();
        }

        <T> List<T> events(Class<T> type) {
            return events.stream().filter(type::isInstance).map(type::cast).toList();
        }

        /** Returns the lines that all apps have printed. */
        List<String> lines() {
            return events(AppEvent.Print.class).stream()
                    .map(AppEvent.Print::text)
                    .toList();
        }

        String output() {
            return String.join("\n", lines());
        }

        /** Returns what the app of this name has printed. */
        String output(String app) {
            return events(AppEvent.Print.class).stream()
                    .filter(line -> scenario.apps().get(line.app()).name().equals(app))
                    .map(AppEvent.Print::text)
                    .collect(Collectors.joining("\n"));
        }

        /** Returns what the programs have used that is not simulated. */
        List<String> notSimulated() {
            return events(EvidenceEvent.NotSimulated.class).stream()
                    .map(EvidenceEvent.NotSimulated::text)
                    .toList();
        }

        /** Asserts that each of these apps has been started, and has ended with status 0 every time. */
        Result succeeded(String... apps) {
            for (String app : apps) {
                assertThat(metric("apps." + app + ".succeeded"))
                        .as("successes of %s, after%n%s%n%s", app, output(), notSimulated())
                        .isPositive()
                        .isEqualTo(metric("apps." + app + ".started"));
            }
            return this;
        }
    }

    private ProgramRig() {}

    /** Skips the test if the shim or one of these programs is missing. On CI it fails instead. */
    static void need(String... programs) {
        for (String program : programs) {
            try {
                Executables.find(program);
            } catch (ProgramException missing) {
                lacking(missing.getMessage());
            }
        }
        if (ShimListener.class.getResource(ShimListener.LAUNCHER) == null) {
            lacking("the shim has not been built");
        }
    }

    /** Compiles a C file of the checkout, such as {@code core/programs/src/test/c/posix.c}, and returns the executable. */
    static Path compile(String source, Path folder, String... options) throws IOException, InterruptedException {
        need("cc");
        Path executable =
                folder.resolve(Path.of(source).getFileName().toString().replaceFirst("\\.cc?$", ""));
        List<String> command = new ArrayList<>(List.of(
                "cc",
                "-O1",
                "-g",
                "-Wall",
                "-Wextra",
                "-Werror",
                "-pthread",
                "-o",
                executable.toString(),
                CHECKOUT.resolve(source).toString()));
        command.addAll(List.of(options));
        Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
        String messages = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        assertThat(compiler.waitFor()).as(messages).isZero();
        return executable;
    }

    /** Runs a scenario once. Without a {@code duration} it lasts a minute. */
    static Result run(String yaml) {
        return run(yaml, 1, new NativeLauncher());
    }

    static Result run(String yaml, int threads, Launcher launcher) {
        need();
        Scenario scenario = ScenarioFile.parse(yaml, "60s", AppClasses.NOT_NEEDED)
                .allowing(launcher)
                .scenario();
        List<Event> events = new ArrayList<>();
        return new Result(
                scenario,
                LocalRun.run(scenario, Detail.notableOnly(), threads, RunListener.of(events::add))
                        .tally(),
                events);
    }

    /** Runs a scenario three times, the last on two threads, and asserts that all give one digest. */
    static Result repeatable(String yaml) {
        Result first = run(yaml);
        for (int threads = 1; threads <= 2; threads++) {
            Result again = run(yaml, threads, new NativeLauncher());
            assertThat(again.lines()).as("the output on %d threads", threads).isEqualTo(first.lines());
            assertThat(again.digest()).as("the digest on %d threads", threads).isEqualTo(first.digest());
        }
        return first;
    }

    private static void lacking(String what) {
        assertThat(System.getenv("CI"))
                .as("CI must not skip this test, but " + what)
                .isNull();
        Assumptions.abort(what);
    }
}
