package io.rdmasim.sim.rig;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.TextEvent;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.observe.AppWatch;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Measurements;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.Simulation;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketDecoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A small fabric that a test drives by hand, with every event and packet on record. */
public class Rig {
    /** A captured packet. */
    public record Sent(long time, String host, Packet packet) {
        public Opcode opcode() {
            return packet.opcode;
        }

        public int psn() {
            return packet.psn;
        }

        public int syndrome() {
            return packet.syndrome;
        }

        /** Null unless it is a connection manager's message. */
        public CmMessage cm() {
            return packet.isMad() && Mad.in(packet).managementClass() == Mad.CLASS_CM
                    ? CmMessage.decode(Mad.in(packet))
                    : null;
        }
    }

    private final Scenario scenario;
    private final Simulation simulation;
    private final List<Observation> observations = new ArrayList<>();
    private final Map<String, AppContext> processes = new HashMap<>();
    private int apps;
    private long now;

    public Rig(Topology topology, Part... parts) {
        this(new ScenarioBuilder(topology, parts).build());
    }

    protected Rig(Scenario scenario) {
        this(scenario, everything(scenario.topology()));
    }

    private Rig(Scenario scenario, Detail detail) {
        this.scenario = scenario;
        simulation = new ShardBuilder(scenario, detail).build(node -> true);
        apps = scenario.apps().size();
    }

    /** Four hosts on one switch, as {@link #on} makes them. */
    public static Rig star(Part... parts) {
        return on(Parts.star(4), parts);
    }

    /** Its links train in 10 ms. It has run for a millisecond, so faults without a time are in force. */
    public static Rig on(Topology topology, Part... parts) {
        Rig rig = new Rig(topology, Parts.set(FabricSettings::linkTraining, 10 * MILLISECOND), Parts.all(parts));
        rig.run(MILLISECOND);
        return rig;
    }

    /** Keeps only the notable events and no packets, as an ordinary run does. */
    public static Rig untraced(Topology topology, Part... parts) {
        return new Rig(new ScenarioBuilder(topology, parts).build(), Detail.notableOnly());
    }

    /** Runs a scenario to its end. */
    public static Result result(Topology topology, Part... parts) {
        return untraced(topology, parts).finish();
    }

    public Scenario scenario() {
        return scenario;
    }

    public Topology topology() {
        return scenario.topology();
    }

    public Node node(String name) {
        return simulation.nodes().get(ScenarioBuilder.node(topology(), name).id());
    }

    public Host host(String name) {
        return ((Hca) node(name)).host();
    }

    /** The test's process on a host. After a crash, ask for a new one. */
    public AppContext process(String host) {
        return processes.computeIfAbsent(host, this::startProcess);
    }

    public AppContext newProcess(String host) {
        processes.remove(host);
        return process(host);
    }

    /** One more process, which does nothing by itself. Its app is called "test". */
    public AppContext startProcess(String host) {
        List<AppContext> started = new ArrayList<>();
        host(host).install((Hca) node(host), "test", apps++, now, process -> {
            started.add(process);
            return () -> {};
        });
        if (!runUntil(now + SECOND, () -> !started.isEmpty())) {
            throw new IllegalStateException(host + " is down, or the run has ended");
        }
        return started.get(0);
    }

    public long now() {
        return now;
    }

    public boolean isIdle() {
        return simulation.shard().nextTime() >= scenario().duration() - 1;
    }

    /** The fault's time counts from now. A fault without one is in force when this returns. */
    public void inject(FaultPart fault) {
        if (fault.managerChanges() != null) {
            throw new IllegalArgumentException("only a fault of the scenario can change the managers");
        }
        inject(fault.build(topology(), now, List.of()));
    }

    protected void inject(Fault fault) {
        simulation.faults().schedule(fault);
        run(1);
    }

    public void run(long duration) {
        runUntil(now + duration);
    }

    /** Runs every event before this time. */
    public void runUntil(long time) {
        long end = Math.min(time, scenario.duration());
        while (now < end) {
            step(end, MILLISECOND);
        }
    }

    /** Stops early after the first instant at which {@code done} holds, and returns whether it did. */
    public boolean runUntil(long time, BooleanSupplier done) {
        long end = Math.min(time, scenario.duration());
        while (now < end && !done.getAsBoolean()) {
            step(end, 1);
        }
        return done.getAsBoolean();
    }

    public Result finish() {
        runUntil(scenario.duration());
        return resultSoFar();
    }

    public Tally tally() {
        return simulation.tally(now);
    }

    public Result resultSoFar() {
        Tally tally = tally();
        return new Result(Measurements.of(scenario, tally), tally);
    }

    public long count(String metric) {
        return resultSoFar().count(metric);
    }

    public List<Observation> observations() {
        return Collections.unmodifiableList(observations);
    }

    public Map<String, Integer> resources(String host) {
        return host(host).resources();
    }

    public List<String> output(String host) {
        return lines(host, AppEvent.Print.class);
    }

    public List<String> kernelLog(String host) {
        return lines(host, DriverEvent.LogLine.class);
    }

    /** Decoded from the captured bytes. Frames that are not RDMA are left out. */
    public List<Sent> sent() {
        boolean roce = scenario.fabric().roce() != null;
        List<Sent> sent = new ArrayList<>();
        for (Observation observation : observations) {
            if (observation instanceof Observation.Capture frame && (!roce || isRoce(frame.bytes()))) {
                Packet packet = roce ? PacketDecoder.roce(frame.bytes()) : PacketDecoder.infiniband(frame.bytes());
                sent.add(new Sent(frame.time(), topology().node(frame.node()).name(), packet));
            }
        }
        return sent;
    }

    /** What a host's connected queue pairs sent. */
    public List<Sent> rcSentBy(String host) {
        return sent().stream()
                .filter(packet -> packet.host.equals(host) && !packet.opcode().hasDeth())
                .toList();
    }

    /** The connection managers' messages, such as "h1 REQ" or "h2 REJ 8". */
    public List<String> cmExchange() {
        return sent().stream()
                .filter(packet -> packet.cm() != null)
                .map(packet -> packet.host + " "
                        + packet.cm()
                                .getClass()
                                .getSimpleName()
                                .replace("Cm", "")
                                .toUpperCase(Locale.ROOT)
                        + (packet.cm() instanceof CmRej reject ? " " + reject.reason() : ""))
                .toList();
    }

    public List<Long> timesOf(Class<? extends CmMessage> message) {
        return sent().stream()
                .filter(packet -> message.isInstance(packet.cm()))
                .map(Sent::time)
                .toList();
    }

    public Stream<Event> events() {
        return observations.stream().filter(Event.class::isInstance).map(Event.class::cast);
    }

    public <T extends Event> List<T> events(String node, Class<T> kind) {
        int id = node(node).id();
        return events().filter(event -> event.node() == id && kind.isInstance(event))
                .map(kind::cast)
                .toList();
    }

    /** The gaps between times, in whole milliseconds. */
    public static List<Long> gapsMs(List<Long> times) {
        return IntStream.range(1, times.size())
                .mapToObj(i -> (times.get(i) - times.get(i - 1) + MILLISECOND / 2) / MILLISECOND)
                .toList();
    }

    /** Skips idle time and then runs for a stretch, so that an app that throws ends the test soon. */
    private void step(long limit, long stretch) {
        Shard shard = simulation.shard();
        now = Math.min(limit, Time.plus(Math.max(now, shard.nextTime()), stretch));
        shard.runUntil(now);
        shard.alignClocks();
        observations.addAll(simulation.observer().drain());
        AppWatch.Failure failure = simulation.observer().apps().failure();
        if (failure != null) {
            throw new AssertionError("an app has thrown in " + failure.call(), failure.cause());
        }
    }

    private static Detail everything(Topology topology) {
        BitSet nodes = new BitSet();
        nodes.set(0, topology.nodes().size());
        return new Detail(nodes, nodes);
    }

    private List<String> lines(String host, Class<? extends TextEvent> kind) {
        return events(host, kind).stream().map(TextEvent::text).toList();
    }

    /** Version 1, or UDP in IPv4 or IPv6. */
    private static boolean isRoce(byte[] frame) {
        int type = ByteBuffer.wrap(frame).getChar(12);
        return type == 0x8915 || (type == 0x0800 && frame[23] == 17) || (type == 0x86dd && frame[20] == 17);
    }
}
