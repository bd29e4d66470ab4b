package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Fault;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs a scenario on one shard, a step at a time, and keeps every event. Between steps the caller may read or change
 * anything.
 */
public final class SteppedRun implements AutoCloseable {
    /** How much time runs between two checks for a failed app. */
    private static final long STRETCH = MILLISECOND;

    private final ScenarioFile file;
    private final ShardRunner runner;
    private final List<Observation> observations = new ArrayList<>();

    private int apps;

    public SteppedRun(ScenarioFile file) {
        this.file = file;
        BitSet nodes = new BitSet();
        nodes.set(0, file.scenario().topology().nodes().size());
        runner = new ShardRunner(file.scenario(), new Detail(nodes, nodes), node -> true);
        apps = file.scenario().apps().size();
    }

    public ScenarioFile file() {
        return file;
    }

    public long now() {
        return runner.now();
    }

    /** Returns the time of the next event, or {@link Time#NEVER}. */
    public long nextTime() {
        return runner.nextTime();
    }

    public Node node(String name) {
        Topology topology = file.scenario().topology();
        NodeSpec spec = topology.node(name);
        if (spec == null) {
            throw new IllegalArgumentException("there is no node '" + name + "'"
                    + Spelling.hint(
                            name, topology.nodes().stream().map(NodeSpec::name).toList()));
        }
        return requireNonNull(runner.simulation().nodes().get(spec.id()));
    }

    public Host host(String name) {
        return adapter(name).host();
    }

    /** Returns an adapter by its name. The name of a machine gives its first adapter. */
    public Hca adapter(String name) {
        if (!(node(name) instanceof Hca adapter)) {
            throw new IllegalArgumentException(name + " is not a host");
        }
        return adapter;
    }

    /**
     * Runs an app, under the name "test", now and after each restart or crash. The result supplies the app's latest
     * instance.
     */
    public <T extends App> Supplier<T> start(String host, Function<AppContext, T> program) {
        List<T> latest = new ArrayList<>();
        host(host).install(adapter(host), "test", apps++, now(), process -> {
            T app = program.apply(process);
            latest.clear();
            latest.add(app);
            return app;
        });
        if (!runUntil(Time.plus(now(), SECOND), () -> !latest.isEmpty())) {
            throw new IllegalStateException(
                    host + " has not started the app within a second, as it is down or the run has ended");
        }
        return () -> latest.get(0);
    }

    /** Starts a new process that does nothing by itself. */
    public AppContext process(String host) {
        record Idle(AppContext process) implements App {
            @Override
            public void start() {}
        }
        return start(host, Idle::new).get().process();
    }

    public void inject(Fault fault) {
        runner.inject(fault);
    }

    /** Runs every event before {@code limit}. */
    public void runUntil(long limit) {
        boolean unused = run(limit, STRETCH, () -> false);
    }

    /**
     * Runs like {@link #runUntil(long)}, but stops after the first instant at which {@code done} holds. Returns whether
     * it held.
     */
    public boolean runUntil(long limit, BooleanSupplier done) {
        return run(limit, 1, done);
    }

    public List<Observation> observations() {
        return Collections.unmodifiableList(observations);
    }

    /** Returns a node's events. The name of a machine gives the events of all its adapters. */
    public Stream<Event> events(String node) {
        Topology topology = node(node).topology();
        List<NodeSpec> named = topology.nodesNamed(node);
        return events().filter(event -> named.contains(topology.node(event.node())));
    }

    public Stream<Event> events() {
        return observations.stream().filter(Event.class::isInstance).map(Event.class::cast);
    }

    public RunResult result() {
        return RunResult.of(file.scenario(), file.expectations(), runner.tally(now()));
    }

    /** Kills the real programs that are left. A run without any need not be closed. */
    @Override
    public void close() {
        runner.close();
    }

    private boolean run(long limit, long stretch, BooleanSupplier done) {
        long end = Math.min(limit, file.scenario().duration());
        return runner.supervise(() -> {
            while (!done.getAsBoolean()) {
                if (now() >= end) {
                    return false;
                }
                runner.step(end, stretch, observations::add);
                runner.alignClocks();
            }
            return true;
        });
    }
}
