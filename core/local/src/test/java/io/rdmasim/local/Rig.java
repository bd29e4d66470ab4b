package io.rdmasim.local;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.RdmaException;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Observation;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.Simulation;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Qpn;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A small fabric that a test drives by hand, with every event and packet on record. */
final class Rig {
    /** A captured packet, read by its byte offsets. */
    record Sent(long time, String host, ByteBuffer bytes) {
        Opcode opcode() {
            return Opcode.of(bytes.get(8));
        }

        int psn() {
            return bytes.getInt(16) & Psn.MASK;
        }

        int syndrome() {
            return bytes.get(20) & 0xff;
        }

        /** Null unless it is a connection manager's message. */
        CmMessage cm() {
            if (opcode() != Opcode.UD_SEND_ONLY || bytes.limit() != 290 || bytes.get(29) != Mad.CLASS_CM) {
                return null;
            }
            Packet packet = new Packet(Opcode.UD_SEND_ONLY, 0, 0, Qpn.GSI);
            byte[] mad = new byte[Mad.BYTES];
            bytes.get(28, mad);
            packet.payload = Payload.wrap(mad);
            return CmMessage.decode(Mad.in(packet));
        }
    }

    private final ScenarioFile file;
    private final Simulation simulation;
    private final Map<String, AppContext> processes = new HashMap<>();
    private final List<Observation> observations = new ArrayList<>();
    private long now;
    private int steps = 1 << 20;

    Rig(String yaml) {
        this(new ScenarioText(yaml, null));
    }

    Rig(ScenarioText text) {
        file = ScenarioFile.of(text);
        BitSet all = new BitSet();
        all.set(0, topology().nodes().size());
        simulation = new ShardBuilder(file.scenario(), new Detail(true, all)).build(node -> true);
    }

    /** Four hosts on one switch, each with a process for the test to act in. */
    static Rig star(String moreYaml) {
        Rig rig = new Rig("duration: 1h\nfabric: {topology: 'star:4', link_training: 10ms}\n" + moreYaml);
        for (Topology.NodeSpec host : rig.topology().hosts()) {
            ((Host) rig.node(host.name()))
                    .install("test", 0, 0, process -> () -> rig.processes.put(host.name(), process));
        }
        rig.run(MILLISECOND);
        return rig;
    }

    /** Runs a scenario to its end. */
    static RunResult result(String yaml) {
        return new Rig(yaml).finish();
    }

    Topology topology() {
        return file.scenario().topology();
    }

    Node node(String name) {
        return simulation.nodes().get(topology().node(name).id());
    }

    long now() {
        return now;
    }

    void run(long duration) {
        runUntil(now + duration);
    }

    void runUntil(long time) {
        now = time;
        simulation.shard().runUntil(time);
        observations.addAll(simulation.observer().drain());
    }

    RunResult finish() {
        runUntil(file.scenario().duration());
        return resultSoFar();
    }

    /** Ends the run here. */
    RunResult resultSoFar() {
        return RunResult.of(file.scenario(), file.expectations(), simulation.finish());
    }

    /** Runs {@code calls} in a host's process, and the fabric until they are done. What they throw comes out here. */
    <T> T call(String host, Function<AppContext, T> calls) {
        CompletableFuture<Supplier<T>> outcome = new CompletableFuture<>();
        AppContext process = processes.get(host);
        AppTimer inProcess = process.newTimer(() -> {
            try {
                T value = calls.apply(process);
                outcome.complete(() -> value);
            } catch (RdmaException e) {
                outcome.complete(() -> {
                    throw e;
                });
            }
        });
        node(host).script(now, steps++, () -> inProcess.arm(0));
        for (int i = 0; i < 100_000 && !outcome.isDone(); i++) {
            run(MICROSECOND);
        }
        assertThat(outcome).as("the process on %s runs", host).isDone();
        return outcome.join().get();
    }

    void in(String host, Runnable calls) {
        Object unused = call(host, process -> {
            calls.run();
            return process;
        });
    }

    List<Sent> sent() {
        return observations.stream()
                .filter(Observation.Frame.class::isInstance)
                .map(Observation.Frame.class::cast)
                .map(frame ->
                        new Sent(frame.time(), topology().node(frame.node()).name(), ByteBuffer.wrap(frame.bytes())))
                .toList();
    }

    /** What a host's queue pairs sent. */
    List<Sent> rcSentBy(String host) {
        return sent().stream()
                .filter(packet -> packet.host.equals(host) && !packet.opcode().hasDeth())
                .toList();
    }

    /** The connection managers' messages, such as "h1 REQ" or "h2 REJ 8". */
    List<String> cmExchange() {
        return sent().stream()
                .filter(packet -> packet.cm() != null)
                .map(packet -> packet.host + " "
                        + packet.cm().getClass().getSimpleName().substring(2).toUpperCase(Locale.ROOT)
                        + (packet.cm() instanceof CmRej reject ? " " + reject.reason() : ""))
                .toList();
    }

    List<Long> timesOf(Class<? extends CmMessage> message) {
        return sent().stream()
                .filter(packet -> message.isInstance(packet.cm()))
                .map(Sent::time)
                .toList();
    }

    List<Observation.Occurrence> events(String node, String type) {
        return observations.stream()
                .filter(Observation.Occurrence.class::isInstance)
                .map(Observation.Occurrence.class::cast)
                .filter(event -> event.type().name().equals(type)
                        && topology().node(event.node()).name().equals(node))
                .toList();
    }

    /** The gaps between times, in whole milliseconds. */
    static List<Long> gapsMs(List<Long> times) {
        return IntStream.range(1, times.size())
                .mapToObj(i -> (times.get(i) - times.get(i - 1) + MILLISECOND / 2) / MILLISECOND)
                .toList();
    }
}
