package io.rdmasim.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.analysis.evidence.DiagnosisReport;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.codec.PacketCodec;
import io.rdmasim.formats.evidence.EvidenceFile;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.formats.topology.CableListWriter;
import io.rdmasim.formats.topology.TablesReader;
import io.rdmasim.formats.topology.TopologyFile;
import io.rdmasim.formats.topology.TopologyWriter;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.runner.ibsim.IbsimTarget;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketDecoder;
import io.rdmasim.sim.wire.PacketKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** The parsers, each fed any bytes. One may refuse them with its own kind of error; whatever else it throws is a bug. */
public final class Targets {
    private static final String FABRIC = "duration: 10s\nfabric: {topology: 'fat-tree:4'}\n";
    private static final ScenarioFile SMALL = ScenarioFile.of(new ScenarioText(FABRIC, null));

    private Targets() {}

    /** Jazzer's entry point. */
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        feed(System.getProperty("rdmasim.target"), input);
    }

    static void feed(String target, byte[] input) throws IOException {
        String text = new String(input, UTF_8);
        try {
            switch (target) {
                case "topology" -> topology(text);
                case "scenario" -> ScenarioFile.of(new ScenarioText(text, null));
                case "value" -> value(text);
                case "packet" -> packet(input);
                case "events" -> events(input);
                case "trace" -> evidence(input);
                case "ibsim" -> IbsimTarget.feed(input);
                default -> throw new IllegalStateException("there is no target " + target);
            }
        } catch (BadInputException | InvalidProtocolBufferException refused) {
            // That is the right answer to most inputs.
        }
    }

    /** A kernel's log or trace, or a capture. */
    private static void evidence(byte[] input) throws IOException {
        Path file = Files.write(Files.createTempFile("evidence", ""), input);
        try {
            DiagnosisReport.lines(EvidenceFile.of(file).diagnose(warning -> {}), true);
        } finally {
            Files.delete(file);
        }
    }

    /** A topology file, and then the same text as its tables. */
    private static void topology(String text) {
        TopologyFile file = TopologyFile.read(text, "dump", TopologyFile.Options.NONE);
        Topology topology = file.topology();
        CableListWriter.dot(file);
        TopologyWriter.ibnetdiscover(topology, Fabric.USUAL_RATE);
        TablesReader.read(text, "tables", topology);
    }

    /** As each kind of unit and selector. */
    private static void value(String text) {
        Setting value = Setting.of("value", "", text);
        List<Runnable> readers = List.of(
                value::time,
                () -> value.parse(Units::bytes),
                () -> value.parse(Units::rate),
                () -> value.integer(0, 9),
                () -> SMALL.selectors().chosen(value),
                () -> SMALL.fault("{do: port-down, links: " + Json.line(text) + "}", 0));
        for (Runnable reader : readers) {
            try {
                reader.run();
            } catch (BadInputException refused) {
                // It may still be another kind.
            }
        }
    }

    /** As a captured frame of either link layer, and as a record of a topic or an export. */
    private static void packet(byte[] input) throws InvalidProtocolBufferException {
        for (Function<byte[], Packet> decoder :
                List.<Function<byte[], Packet>>of(PacketDecoder::infiniband, PacketDecoder::roce)) {
            try {
                PacketKind.of(decoder.apply(input));
            } catch (IllegalArgumentException refused) {
                // It may still be of the other.
            }
        }
        PacketCodec.decode(
                LinkTraffic.newBuilder().setPackets(ByteString.copyFrom(input)).build(), frame -> {
                    PacketKind.of(frame);
                    frame.encode();
                });
    }

    /** A batch of a run's events, as a folder, a topic and an export hold it. */
    private static void events(byte[] input) throws InvalidProtocolBufferException {
        Topology topology = SMALL.scenario().topology();
        Explainer explainer = new Explainer(topology);
        for (Observation observation : ObservationCodec.decode(
                ObservationBatch.parseFrom(input), topology.nodes().size())) {
            if (observation instanceof Event event) {
                new EventText(topology).plain(event);
                explainer.accept(event);
            }
        }
        ExplanationReport.lines(explainer.explain(node -> true), true);
    }
}
