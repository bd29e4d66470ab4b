package io.rdmasim.testing;

import io.rdmasim.analysis.Metrics;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.run.PcapWriter;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.SteppedRun;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Observation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A fabric in the test's own process. Simulated time passes only inside {@link #run} and {@link #runUntil}; in between,
 * the test may call anything of any host's. It keeps every event and packet, so it is meant for a few hosts.
 *
 * <pre>{@code
 * TestFabric fabric = TestFabric.of("fabric: {topology: 'star:3'}");
 * fabric.start("h1", MyServer::new);
 * Supplier<MyClient> client = fabric.start("h2", MyClient::new);
 * fabric.inject("{at: 1s, do: crash, hosts: h1, for: 2s}");
 * fabric.run(10 * Time.SECOND);
 * assertEquals(1, client.get().reconnects());
 * }</pre>
 *
 * <p>A mistake in the YAML is an IllegalArgumentException. If an app throws or never returns, running throws an
 * AssertionError that names the host, the simulated time and the cause.
 */
public final class TestFabric {
    private static final String OPEN_ENDED = "20d";

    private final SteppedRun run;

    private TestFabric(ScenarioFile file) {
        if (file.hasPrograms()) {
            throw new IllegalArgumentException(
                    "a TestFabric runs only Java apps; run real programs with 'rdmasim run --allow-programs'");
        }
        run = new SteppedRun(file);
    }

    /**
     * Builds a fabric from a scenario's text, in which {@code duration} may be left out. Its apps may name any class
     * that the test sees.
     */
    public static TestFabric of(String scenario) {
        return new TestFabric(checked(() -> ScenarioFile.parse(scenario, OPEN_ENDED, AppClasses.ofCaller())));
    }

    /** Builds a fabric from a scenario file. {@code overrides} are as for {@code --set}, such as {@code seed=7}. */
    public static TestFabric load(Path scenario, String... overrides) {
        return new TestFabric(checked(() -> ScenarioFile.load(scenario, List.of(overrides), AppClasses.ofCaller())));
    }

    /** Returns the simulated time in picoseconds. */
    public long now() {
        return run.now();
    }

    /**
     * Runs an app on a host from now on, and again after each restart or crash. It returns once the app has started,
     * and the result supplies the app's latest instance. The app's metrics are under the name {@code test}.
     */
    public <T extends App> Supplier<T> start(String host, Function<AppContext, T> program) {
        return asserting(() -> run.start(host, program));
    }

    /** Starts a process on a host, in which the test can make calls. The process dies with a restart or a crash. */
    public AppContext process(String host) {
        return asserting(() -> run.process(host));
    }

    /** Adds one fault, written as in a scenario. Its {@code at} counts from now. */
    public void inject(String fault) {
        run.inject(checked(() -> run.file().fault(fault, now())));
    }

    /** Lets this much time pass, or what is left of the scenario's duration. */
    public void run(long duration) {
        long unused = asserting(() -> {
            run.runUntil(Time.plus(now(), duration));
            return now();
        });
    }

    /** Lets time pass until the condition holds, for at most {@code limit}. Returns whether it holds. */
    public boolean runUntil(BooleanSupplier condition, long limit) {
        return asserting(() -> run.runUntil(Time.plus(now(), limit), condition));
    }

    /** Returns the present value of any metric that {@code expect} takes. */
    public double metric(String name) {
        Map<String, Number> metrics = run.result().metrics();
        if (!metrics.containsKey(name) && !Metrics.names(run.file().scenario()).contains(name)) {
            throw new IllegalArgumentException("unknown metric '" + name + "'" + Spelling.hint(name, metrics.keySet()));
        }
        return metrics.getOrDefault(name, 0).doubleValue();
    }

    /** Returns the run's digest, which is equal for two runs only if all their events and packets are. */
    public String digest() {
        return run.result().digest();
    }

    /** Returns the lines that a host's apps have printed. */
    public List<String> output(String host) {
        return run.events(host)
                .filter(AppEvent.Print.class::isInstance)
                .map(event -> ((AppEvent.Print) event).text())
                .toList();
    }

    /**
     * Returns a node's events whose types match a glob such as {@code icm_*}, each as the kernel prints a tracepoint.
     */
    public List<String> trace(String node, String types) {
        Predicate<String> wanted = Glob.matcher(types);
        EventText text = new EventText(run.file().scenario().topology());
        run.events().forEach(text::learn);
        return run.events(node)
                .filter(event -> wanted.test(event.type().name()))
                .map(text::traceLine)
                .toList();
    }

    /**
     * Returns how many queue pairs ({@code qp}), ids ({@code cm_id}) and so on a host holds. The map is empty if
     * nothing has leaked.
     */
    public Map<String, Integer> resources(String host) {
        return run.host(host).resources();
    }

    /** Writes all that the hosts have sent, for Wireshark. */
    public void writeCapture(Path file) throws IOException {
        try (PcapWriter capture = new PcapWriter(file, run.file().scenario().fabric())) {
            for (Observation observation : run.observations()) {
                if (observation instanceof Observation.Capture frame) {
                    capture.write(frame);
                }
            }
        }
    }

    private static <T> T asserting(Supplier<T> running) {
        try {
            return running.get();
        } catch (AppFailedException e) {
            throw new AssertionError(e.getMessage(), e.getCause());
        }
    }

    private static <T> T checked(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (BadInputException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}
