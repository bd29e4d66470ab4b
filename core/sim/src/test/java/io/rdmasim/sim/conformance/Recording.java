package io.rdmasim.sim.conformance;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketDecoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One case as it was recorded from Linux. Times are in picoseconds. */
record Recording(String name) {
    static final Path FOLDER = Path.of("src/test/resources/linux");

    private static final Pattern PROGRAM_LINE = Pattern.compile("(?m)^ *([\\d.]+) ([AB]) (.*)$");

    /** Something that a program did or saw. */
    record Line(long time, Side side, String text) {}

    /** A packet at A's port. */
    record Seen(long time, Side from, Packet packet) {}

    static List<String> names(String suffix) throws IOException {
        try (Stream<Path> files = Files.list(FOLDER)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(file -> file.endsWith(suffix))
                    .map(file -> file.substring(0, file.length() - suffix.length()))
                    .sorted()
                    .toList();
        }
    }

    static String read(String file) {
        try {
            return Files.readString(FOLDER.resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each frame of a capture, with its time. */
    static List<Observation.Capture> frames(Path capture) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(capture))
                .order(ByteOrder.LITTLE_ENDIAN)
                .position(24);
        long firstSecond = file.getInt(24);
        List<Observation.Capture> frames = new ArrayList<>();
        while (file.hasRemaining()) {
            long time = (file.getInt() - firstSecond) * SECOND + file.getInt() * MICROSECOND;
            byte[] frame = new byte[file.getInt()];
            file.position(file.position() + Integer.BYTES).get(frame);
            frames.add(new Observation.Capture(time, 0, frame));
        }
        return frames;
    }

    /** The words in the heading's brackets, as in "retry gone timeout=14". A word without a value has an empty one. */
    Map<String, String> parameters() {
        Map<String, String> parameters = new LinkedHashMap<>();
        Pattern.compile("(\\w+)=?(\\d*)")
                .matcher(text().lines().findFirst().orElseThrow().replaceFirst("[^(]*", ""))
                .results()
                .forEach(word -> parameters.put(word.group(1), word.group(2)));
        return parameters;
    }

    List<Line> program() {
        return PROGRAM_LINE
                .matcher(text())
                .results()
                .map(line -> new Line(
                        (long) (Double.parseDouble(line.group(1)) * MILLISECOND),
                        Side.valueOf(line.group(2)),
                        line.group(3)))
                .toList();
    }

    /** What a tool printed, between its command and its exit status. */
    List<String> output(Side side) {
        return text().lines()
                .dropWhile(line -> !line.equals("## " + side))
                .skip(2)
                .takeWhile(line -> !line.startsWith("exit status"))
                .toList();
    }

    /** From the first packet on. */
    List<Seen> packets() throws IOException {
        Path capture = FOLDER.resolve(name + ".pcap");
        List<Observation.Capture> frames = Files.exists(capture) ? frames(capture) : List.of();
        return frames.stream()
                .map(frame -> {
                    Packet packet = PacketDecoder.roce(frame.bytes());
                    return new Seen(
                            frame.time() - frames.get(0).time(),
                            (packet.sourceMac & 0xff) == 1 ? Side.A : Side.B,
                            packet);
                })
                .toList();
    }

    /** Whether the capture holds only the first of the packets. */
    boolean isCut() {
        return text().contains("kept in the pcap");
    }

    boolean hasTrace() {
        return Files.exists(FOLDER.resolve(name + ".trace"));
    }

    /** ib_cm's tracepoints, and the events that rdma_cm raised. */
    List<String> trace(Side side) {
        return read(name + ".trace")
                .lines()
                .dropWhile(line -> !line.startsWith("## " + side))
                .skip(1)
                .takeWhile(line -> !line.startsWith("## "))
                .map(line -> line.substring(line.indexOf(' ') + 1))
                .filter(line -> line.startsWith("icm_") || line.startsWith("cm_event_handler"))
                .map(line -> line.replaceFirst("cm_event_handler.* (\\w+) \\(\\d+/(-?\\d+)\\)", "raised $1 $2"))
                .toList();
    }

    private String text() {
        return read(name + ".txt");
    }
}
