package io.rdmasim.sim.conformance;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.every;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.rig.AppPart;
import io.rdmasim.sim.scenario.app.PingpongKeys;
import io.rdmasim.sim.scenario.app.QpSpec;
import io.rdmasim.sim.scenario.app.QpSpec.Addressing;
import io.rdmasim.sim.scenario.app.RcPingpongSpec;
import io.rdmasim.sim.scenario.app.RpingSpec;
import io.rdmasim.sim.wire.Packet;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Re-enacts each case that was recorded from Linux, and compares what our hosts do with the recording itself. */
class ConformanceTest {
    /** In these the NAK was back before the sender, which is software, had made its next packet. */
    private static final List<String> SLOW_SENDER = List.of(
            "g-bad-lkey-read", "g-bad-rkey-write", "g-mr-no-remote-write", "g-recv-too-small", "g-write-out-of-bounds");

    /** How each tool that is not built in closes its connection. */
    private static final Map<String, String> ENDINGS = Map.of(
            "a-ucmatose", "B disconnect, A disconnect, B disconnect",
            "i-rstream-64", "B destroy, A destroy",
            "i-rstream-4k", "AB destroy",
            "i-rstream-256k", "AB destroy",
            "i-rstream-all-cut", "A destroy, B destroy");

    private static final Map<String, AppPart> TOOLS = Map.of(
            "a-rping",
                    app(RpingSpec.class)
                            .on("h0")
                            .to("h1")
                            .startingAt(MILLISECOND)
                            .with(RpingSpec::count, 2)
                            .with(RpingSpec::size, 64),
            "b-rc-pingpong",
                    app(RcPingpongSpec.class)
                            .on("h0")
                            .to("h1")
                            .startingAt(MILLISECOND)
                            .with(RcPingpongSpec::size, 4096)
                            .with(PingpongKeys::iters, 2)
                            .with(Addressing::gidIndex, 1)
                            .with(QpSpec::mtu, 1024));

    /** In these the scheduling of the two guests decided how the sides' packets interleave. */
    private static final Pattern INTERLEAVED_BY_CHANCE = Pattern.compile("a-ucmatose|c-backlog|i-rstream.*");

    /** The programs of hand-made queue pairs met at a barrier, which B's log can show this much late. */
    private static final long BARRIER_SKEW = 5 * MILLISECOND;

    private static final long TICK = 4 * MILLISECOND;

    private final Symbols linux = new Symbols();
    private final Symbols ours = new Symbols();

    /** The seed sets the phase of the kernel's tick, and the jitter of every cost. */
    static Stream<Arguments> cases() throws IOException {
        return Recording.names(".txt").stream()
                .filter(name -> !name.equals("device") && !name.equals("h-busy-and-limits"))
                .flatMap(name -> LongStream.rangeClosed(1, 3).mapToObj(seed -> Arguments.of(name, seed)));
    }

    @Test
    void everyCaptureHasItsCase() throws IOException {
        assertThat(cases().map(arguments -> arguments.get()[0])).containsAll(Recording.names(".pcap"));
        assertThat(Recording.names(".pcap")).hasSize(59);
    }

    @ParameterizedTest(name = "{0}, seed {1}")
    @MethodSource("cases")
    void doesWhatLinuxDid(String name, long seed) throws IOException {
        Recording recording = new Recording(name);
        Stage stage;
        if (TOOLS.containsKey(name)) {
            stage = new Stage(seed, TOOLS.get(name));
            stage.run(100 * MILLISECOND);
            compareOutput(recording, stage);
        } else if (ENDINGS.containsKey(name)) {
            stage = new Stage(seed);
            new TrafficReplay(stage, recording).end(ENDINGS.get(name));
        } else {
            stage = playPrograms(recording, seed);
        }
        comparePackets(recording, stage);
        if (recording.hasTrace()) {
            for (Side side : Side.values()) {
                // With several connections, whether one's REP came before another's RTU left was chance too.
                Comparator<String> order =
                        Comparator.comparing(line -> name.equals("c-backlog") && line.startsWith("icm_"));
                compareLogs(
                        side,
                        "tracepoints",
                        recording.trace(side).stream().sorted(order).toList(),
                        stage.trace(side).stream().sorted(order).toList());
            }
        }
    }

    private Stage playPrograms(Recording recording, long seed) throws IOException {
        Stage stage = new Stage(
                seed,
                SLOW_SENDER.contains(recording.name()) ? machines(set(Cost.SEND_PACKET, 2 * MILLISECOND), "h0") : all(),
                recording.parameters().containsKey("silent") ? drop(every("cm")).on("h0") : all());
        if (recording.name().equals("j-lost-read-middle")) {
            stage.loseSecondResponse();
        }
        List<Program> programs;
        if (recording.hasTrace()) {
            programs = List.of(new CmProgram(stage, Side.A, recording), new CmProgram(stage, Side.B, recording));
        } else {
            VerbsProgram a = new VerbsProgram(stage, Side.A, recording);
            VerbsProgram b = new VerbsProgram(stage, Side.B, recording);
            a.meet(b);
            b.meet(a);
            programs = List.of(a, b);
        }
        List<Player> players = programs.stream()
                .map(program -> new Player(
                        stage,
                        program,
                        recording,
                        program instanceof VerbsProgram && program.side == Side.B ? BARRIER_SKEW : 0))
                .toList();
        Player.playAll(stage, players);

        // A capture can outlast its programs' logs.
        List<Recording.Seen> packets = recording.packets();
        long captureEnd = stage.packets().isEmpty() || packets.isEmpty()
                ? 0
                : stage.packets().get(0).time()
                        + packets.get(packets.size() - 1).time();
        stage.runUntil(Math.max(stage.now() + MILLISECOND, captureEnd + TICK / 2));
        for (int i = 0; i < programs.size(); i++) {
            Side side = programs.get(i).side;
            List<String> recorded = recording.program().stream()
                    .filter(line -> line.side() == side)
                    .map(Recording.Line::text)
                    .toList();
            compareLogs(side, "program", recorded, players.get(i).played());
            assertThat(programs.get(i).leftovers())
                    .as("what %s's program did not see on Linux", side)
                    .isEmpty();
        }
        return stage;
    }

    private void compareLogs(Side side, String what, List<String> recorded, List<String> played) {
        assertThat(played.stream().map(line -> ours.inLog(side, line)).toList())
                .as("%s's %s", side, what)
                .containsExactlyElementsOf(
                        recorded.stream().map(line -> linux.inLog(side, line)).toList());
    }

    /** Addresses and speeds differ. rping's standard error was not in step with its output, so the order may too. */
    private static void compareOutput(Recording recording, Stage stage) {
        UnaryOperator<String> masked =
                line -> line.replaceAll("(?<=QPN |PSN )0x\\w{6}|\\d+(\\.\\d+){3}|\\d+\\.\\d\\d\\b", "N");
        for (Side side : Side.values()) {
            assertThat(stage.output(side).stream().map(masked))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(
                            recording.output(side).stream().map(masked).toList());
        }
    }

    private void comparePackets(Recording recording, Stage stage) throws IOException {
        List<Recording.Seen> recorded = recording.packets();
        List<Recording.Seen> sent = stage.packets();
        if (INTERLEAVED_BY_CHANCE.matcher(recording.name()).matches()) {
            recorded = byStream(recorded);
            sent = byStream(recording.isCut() ? asFarAs(sent, recorded) : sent);
        }
        Predicate<Packet> offersBuffer = packet -> recording.name().equals("a-rping") && packet.opcode.isSend();
        List<String> expected =
                recorded.stream().map(new PacketText(linux, offersBuffer)::of).toList();
        List<String> actual =
                sent.stream().map(new PacketText(ours, offersBuffer)::of).toList();
        assertThat(actual).containsExactlyElementsOf(expected);
        comparePeriods(resendGaps(recorded, expected), resendGaps(sent, actual));
    }

    /** Many gaps average the emulation's noise out. A few may be off by a tick, and a long one by the timer wheel's slack. */
    private static void comparePeriods(long[] recorded, long[] played) {
        assertThat(played).hasSameSizeAs(recorded);
        if (recorded.length > 0) {
            long period = recorded[recorded.length / 2];
            assertThat(played[played.length / 2])
                    .as("the median time between resends")
                    .isCloseTo(period, within(recorded.length >= 6 ? TICK / 2 : TICK + period / 16));
        }
    }

    /** Sorted. A MAD that is sent again has a new PSN. */
    private static long[] resendGaps(List<Recording.Seen> packets, List<String> texts) {
        Map<String, Long> lastSent = new HashMap<>();
        LongStream.Builder gaps = LongStream.builder();
        for (int i = 0; i < packets.size(); i++) {
            Long before = lastSent.put(
                    texts.get(i).replaceFirst("gsi\\S+", ""), packets.get(i).time());
            if (before != null && !packets.get(i).packet().opcode.isResponse()) {
                gaps.add(packets.get(i).time() - before);
            }
        }
        return gaps.build().sorted().toArray();
    }

    /** Each side's MADs, requests and responses keep their own order. */
    private static List<Recording.Seen> byStream(List<Recording.Seen> packets) {
        return packets.stream()
                .sorted(Comparator.comparing(ConformanceTest::streamOf))
                .toList();
    }

    private static List<Recording.Seen> asFarAs(List<Recording.Seen> packets, List<Recording.Seen> cut) {
        Map<String, Long> left =
                cut.stream().collect(Collectors.groupingBy(ConformanceTest::streamOf, Collectors.counting()));
        return packets.stream()
                .filter(seen -> left.merge(streamOf(seen), -1L, Long::sum) >= 0)
                .toList();
    }

    private static String streamOf(Recording.Seen seen) {
        return (seen.packet().isMad() ? "1" : seen.packet().opcode.isResponse() ? "3" : "2") + seen.from();
    }
}
