package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.FolderRun;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.SummaryFile;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.sim.event.Event;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run's folder with flipped bits or missing bytes never gives a wrong answer. */
class DamagedRunTest {
    private static final int TRIALS = 300;

    @TempDir
    Path dir;

    private Path run;
    private Path events;
    private Path summary;
    private List<Event> truth;

    @BeforeEach
    void record() throws IOException {
        run = Cli.run(Cli.PAIR, dir.resolve("run"));
        events = run.resolve("events.pb.gz");
        summary = run.resolve("summary.json");
        truth = read().orElseThrow();
    }

    /** Only the bits that gzip ignores, such as a header's time, may pass. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFinishedRunWithAFlippedBitIsRefusedOrReadRight(boolean asOneMember) throws IOException {
        byte[] whole = asOneMember ? recompressed() : Files.readAllBytes(events);
        SplittableRandom random = new SplittableRandom(1);
        int refused = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            Files.write(events, flipped(whole, random));
            Optional<List<Event>> read = read();
            assertThat(read.orElse(truth)).isEqualTo(truth);
            refused += read.isEmpty() ? 1 : 0;
        }
        assertThat(refused).isGreaterThan(TRIALS * 9 / 10);
    }

    @Test
    void aKilledRunWithAFlippedBitGivesNoWrongEvent() throws IOException {
        Files.delete(summary);
        byte[] whole = Files.readAllBytes(events);
        SplittableRandom random = new SplittableRandom(2);
        for (int trial = 0; trial < TRIALS; trial++) {
            Files.write(events, flipped(Arrays.copyOf(whole, random.nextInt(1, whole.length)), random));
            List<Event> read = read().orElse(List.of());
            assertThat(read).isEqualTo(truth.subList(0, read.size()));
        }
    }

    @Test
    void aKilledRunIsReadUpToTheBreak() throws IOException {
        Files.delete(summary);
        byte[] whole = Files.readAllBytes(events);
        TreeSet<Integer> counts = new TreeSet<>();
        for (int length = 100; length < whole.length; length += 23) {
            Files.write(events, Arrays.copyOf(whole, length));
            List<Event> read = read().orElseThrow();
            assertThat(read).isEqualTo(truth.subList(0, read.size()));
            counts.add(read.size());
        }
        assertThat(counts).hasSizeGreaterThan(4);
        assertThat(counts.last()).isGreaterThan(truth.size() * 3 / 4);

        for (String command : List.of("events", "explain", "replay")) {
            assertThat(rdmasim(command, run).expect(0).err()).contains("events.pb.gz breaks off", "killed");
        }
    }

    @Test
    void aKilledRunWithoutChecksumsIsReadUpToTheBreak() throws IOException {
        Files.delete(summary);
        byte[] whole = recompressed();
        for (int lacking = 1; lacking <= 100; lacking++) {
            Files.write(events, Arrays.copyOf(whole, whole.length - lacking));

            List<Event> read = read().orElseThrow();
            assertThat(read).hasSizeGreaterThan(truth.size() / 2).isEqualTo(truth.subList(0, read.size()));
        }
    }

    @Test
    void aFinishedRunThatLacksBytesIsRefusedBeforeAnyOutput() throws IOException {
        byte[] whole = Files.readAllBytes(events);
        for (int length = 0; length < whole.length; length++) {
            Files.write(events, Arrays.copyOf(whole, length));
            assertThat(read()).as("%s bytes", length).isEmpty();
        }
        Cli refused = rdmasim("events", run, "--until", "1ms").expect(2);
        assertThat(refused.err()).contains("events.pb.gz: is damaged");
        assertThat(refused.out()).isEmpty();
    }

    @Test
    void aSummaryWithAFlippedBitIsNeverBelievedWrongly() throws IOException {
        StoredRun.Ending ending = SummaryFile.in(run).orElseThrow().ending();
        byte[] whole = Files.readAllBytes(summary);
        SplittableRandom random = new SplittableRandom(3);
        for (int trial = 0; trial < TRIALS; trial++) {
            Files.write(summary, flipped(whole, random));
            try (StoredRun opened = new FolderRun(run)) {
                assertThat(opened.ending().orElse(ending)).isEqualTo(ending);
                assertThat(opened.warnings()).hasSize(opened.ending().isEmpty() ? 1 : 0);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "{}", "[1]", "another digest"})
    void aDamagedSummaryStopsNoListingAndIsNoDivergence(String damage) throws IOException {
        Cli.run(Cli.PAIR, dir.resolve("sound"));
        String digest = Json.read(summary).required("digest").asText();
        Files.writeString(
                summary,
                damage.equals("another digest") ? Files.readString(summary).replace(digest, "0".repeat(16)) : damage);

        Cli listing = rdmasim("runs", dir).expect(0);
        assertThat(listing.out()).containsPattern("run +unreadable").containsPattern("sound +finished +1 +" + digest);
        assertThat(listing.err()).contains("summary.json: is damaged");
        Cli replay = rdmasim("replay", run).expect(0);
        assertThat(replay.out()).contains("events match the record").doesNotContain("digest");
        assertThat(replay.err()).contains("summary.json: is damaged");
    }

    @Test
    void aSummaryThatAnEditorSavedAgainIsSound() throws IOException {
        JsonNode json = Json.read(summary);
        Files.writeString(summary, "\uFEFF" + Json.line(json).replace(".0,", ",") + "\r\n");
        assertThat(rdmasim("replay", run).expect(0).out()).contains("and so does the digest");
    }

    /** Empty if the folder is refused. */
    private Optional<List<Event>> read() {
        List<Event> read = new ArrayList<>();
        try (StoredRun opened = new FolderRun(run);
                Timeline timeline = opened.events()) {
            timeline.forEach(read::add);
            return Optional.of(read);
        } catch (BadInputException refused) {
            assertThat(read).as("events before the refusal").isEmpty();
            return Optional.empty();
        }
    }

    /** As one gzip member, which is how release 0.1.0 wrote it. */
    private byte[] recompressed() throws IOException {
        Path copy = dir.resolve("one.gz");
        try (InputStream in = new GZIPInputStream(Files.newInputStream(events));
                OutputStream out = new GZIPOutputStream(Files.newOutputStream(copy))) {
            in.transferTo(out);
        }
        return Files.readAllBytes(copy);
    }

    private static byte[] flipped(byte[] bytes, SplittableRandom random) {
        byte[] copy = bytes.clone();
        copy[random.nextInt(copy.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
        return copy;
    }
}
