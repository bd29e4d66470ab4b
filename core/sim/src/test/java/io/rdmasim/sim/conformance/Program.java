package io.rdmasim.sim.conformance;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One side's program, played from its recorded log. A line that tells of a call makes that call; one that tells of an
 * event or a state looks for it. Either way it gives the line that our host would have logged.
 */
abstract class Program {
    private record Rule(Pattern pattern, Function<MatchResult, String> action) {}

    static final int BUFFER_BYTES = 16_384;

    final Stage stage;
    final Side side;
    final Map<String, String> parameters;
    final AppContext process;
    final ProtectionDomain pd;
    final CompletionQueue cq;
    final MemoryRegion memory;

    /** The last that was made. */
    QueuePair qp;

    private final List<Rule> rules = new ArrayList<>();
    private final ArrayDeque<AsyncEvent> asyncEvents = new ArrayDeque<>();

    Program(Stage stage, Side side, Map<String, String> parameters, int cqDepth, int access) {
        this.stage = stage;
        this.side = side;
        this.parameters = parameters;
        process = stage.process(side);
        process.device().onAsyncEvent(asyncEvents::add);
        pd = process.device().allocPd();
        cq = process.device().createCq(cqDepth);
        memory = pd.regMr(BUFFER_BYTES, access);
        byte[] bytes = new byte[BUFFER_BYTES];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (side == Side.A ? i : 0xb0 + i % 16);
        }
        memory.write(0, bytes);

        on("wc .*", line -> completion());
        on(
                "no \\(further\\) completion .*",
                line -> Optional.ofNullable(completion()).orElse(line.group()));
        on(
                "async event \\d+ (.*)",
                line -> asyncEvents.isEmpty()
                        ? null
                        : "async event " + number(asyncEvents.remove()) + " " + line.group(1));
        on("qp state \\w+", line -> "qp state " + qp.state());
        call("post_recv wr_id=(\\d+) len=(\\d+)", line -> qp.postRecv(number(line, 1), memory.sge(0, number(line, 2))));
    }

    /** Null if what the line tells of has not happened yet. */
    final String play(String line) {
        for (Rule rule : rules) {
            Matcher matcher = rule.pattern.matcher(line);
            if (matcher.matches()) {
                return rule.action.apply(matcher);
            }
        }
        throw new AssertionError("nothing re-enacts the line: " + line);
    }

    /** What has happened beyond the recording. */
    final List<String> leftovers() {
        return Stream.concat(
                        Stream.generate(this::completion).takeWhile(Objects::nonNull),
                        asyncEvents.stream().map(AsyncEvent::toString))
                .toList();
    }

    final void on(String pattern, Function<MatchResult, String> action) {
        rules.add(new Rule(Pattern.compile(pattern), action));
    }

    /** For a line that tells of a step, and of no result. */
    final void step(String pattern, Consumer<MatchResult> action) {
        on(pattern, line -> {
            action.accept(line);
            return line.group();
        });
    }

    /** For a line that ends in "-> RESULT". */
    final void call(String pattern, Consumer<MatchResult> action) {
        on(pattern + " -> .*", line -> line.group().replaceFirst(" -> .*", " -> ") + result(() -> action.accept(line)));
    }

    final int parameter(String name, int fallback) {
        return parameters.containsKey(name) && !parameters.get(name).isEmpty()
                ? Integer.parseInt(parameters.get(name))
                : fallback;
    }

    final boolean has(String parameter) {
        return parameters.containsKey(parameter);
    }

    static String result(Runnable call) {
        try {
            call.run();
            return "0";
        } catch (RdmaException e) {
            return "-1 errno=" + e.errno();
        }
    }

    static int number(MatchResult line, int group) {
        return Integer.parseInt(line.group(group));
    }

    @SuppressWarnings("EnumOrdinal") // The order of the types is the subject.
    private static int number(AsyncEvent event) {
        return event.type().ordinal();
    }

    private String completion() {
        WorkCompletion wc = cq.poll();
        if (wc == null) {
            return null;
        }
        String start = "wc wr_id=%s %s(%s)"
                .formatted(wc.wrId(), wc.status(), wc.status().number());
        return wc.status() != WcStatus.SUCCESS
                ? start + " vendor_err=0"
                : start
                        + " %s byte_len=%s wc_flags=0x%x".formatted(wc.opcode(), wc.byteLength(), wc.flags())
                        + (wc.has(WorkCompletion.WITH_IMMEDIATE) ? " imm=0x%x".formatted(wc.word()) : "")
                        + (wc.sourceQp() != 0 ? " src_qp=" + wc.sourceQp() : "");
    }
}
