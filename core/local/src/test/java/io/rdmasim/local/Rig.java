package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.TextEvent;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketDecoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** A small fabric that a test drives by hand, with every event and packet on record. */
final class Rig {
    /** A captured packet. */
    record Sent(long time, String host, Packet packet) {
        Opcode opcode() {
            return packet.opcode;
        }

        int psn() {
            return packet.psn;
        }

        int syndrome() {
            return packet.syndrome;
        }

        /** Null unless it is a connection manager's message. */
        CmMessage cm() {
            return packet.isMad() && Mad.in(packet).managementClass() == Mad.CLASS_CM
                    ? CmMessage.decode(Mad.in(packet))
                    : null;
        }
    }

    private final SteppedRun run;
    private final Map<String, AppContext> processes = new HashMap<>();

    Rig(String yaml) {
        this(new ScenarioText(yaml, null));
    }

    Rig(ScenarioText text) {
        run = new SteppedRun(ScenarioFile.of(text));
    }

    /** Four hosts on one InfiniBand switch. */
    static Rig star(String moreYaml) {
        return on("topology: 'star:4'", moreYaml);
    }

    /** It has run for a millisecond, so faults without a time are in force. */
    static Rig on(String fabric, String moreYaml) {
        Rig rig = new Rig("duration: 1h\nfabric: {link_training: 10ms, " + fabric + "}\n" + moreYaml);
        rig.run(MILLISECOND);
        return rig;
    }

    /** Runs a scenario to its end. */
    static RunResult result(String yaml) {
        return new Rig(yaml).finish();
    }

    Topology topology() {
        return run.file().scenario().topology();
    }

    Node node(String name) {
        return run.node(name);
    }

    /** The test's process on a host. After a crash, ask for a new one. */
    AppContext process(String host) {
        return processes.computeIfAbsent(host, run::process);
    }

    AppContext newProcess(String host) {
        processes.remove(host);
        return process(host);
    }

    long now() {
        return run.now();
    }

    boolean isIdle() {
        return run.nextTime() == Time.NEVER;
    }

    void inject(String fault) {
        run.inject(run.file().fault(fault, now()));
        run(1);
    }

    void run(long duration) {
        runUntil(now() + duration);
    }

    void runUntil(long time) {
        run.runUntil(time);
    }

    RunResult finish() {
        runUntil(run.file().scenario().duration());
        return resultSoFar();
    }

    RunResult resultSoFar() {
        return run.result();
    }

    long count(String metric) {
        return resultSoFar().count(metric);
    }

    /** Each failure so far, as explain finds it. */
    List<Failure> failures() {
        Explainer explainer = new Explainer(topology());
        run.observations().stream()
                .filter(Event.class::isInstance)
                .map(Event.class::cast)
                .forEach(explainer);
        return explainer.explain(node -> true).groups().stream()
                .flatMap(group -> group.failures().stream())
                .toList();
    }

    Map<String, Integer> resources(String host) {
        return run.host(host).resources();
    }

    List<String> output(String host) {
        return lines(host, AppEvent.Print.class);
    }

    List<String> kernelLog(String host) {
        return lines(host, DriverEvent.LogLine.class);
    }

    /** Decoded from the captured bytes. Frames that are not RDMA are left out. */
    List<Sent> sent() {
        boolean roce = run.file().scenario().fabric().roce() != null;
        List<Sent> sent = new ArrayList<>();
        for (Observation observation : run.observations()) {
            if (observation instanceof Observation.Capture frame && (!roce || isRoce(frame.bytes()))) {
                Packet packet = roce ? PacketDecoder.roce(frame.bytes()) : PacketDecoder.infiniband(frame.bytes());
                sent.add(new Sent(frame.time(), topology().node(frame.node()).name(), packet));
            }
        }
        return sent;
    }

    /** What a host's connected queue pairs sent. */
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
                        + packet.cm()
                                .getClass()
                                .getSimpleName()
                                .replace("Cm", "")
                                .toUpperCase(Locale.ROOT)
                        + (packet.cm() instanceof CmRej reject ? " " + reject.reason() : ""))
                .toList();
    }

    List<Long> timesOf(Class<? extends CmMessage> message) {
        return sent().stream()
                .filter(packet -> message.isInstance(packet.cm()))
                .map(Sent::time)
                .toList();
    }

    <T extends Event> List<T> events(String node, Class<T> kind) {
        return run.events(node).filter(kind::isInstance).map(kind::cast).toList();
    }

    /** The gaps between times, in whole milliseconds. */
    static List<Long> gapsMs(List<Long> times) {
        return IntStream.range(1, times.size())
                .mapToObj(i -> (times.get(i) - times.get(i - 1) + MILLISECOND / 2) / MILLISECOND)
                .toList();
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
