package io.rdmasim.runner.cli;

import io.rdmasim.api.Time;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.replay.Replay;
import io.rdmasim.local.replay.WhatIf;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.observe.Detail;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "replay",
        description = "Execute a run again with full tracing, and check it against its record.",
        sortOptions = false)
final class ReplayCommand implements Callable<Integer> {
    private record Kept(
            @Nullable RunFolder folder, @Nullable OutputFile capture) {}

    @Mixin
    private RunArgument source;

    @Option(names = "--node", paramLabel = "N", description = "The hosts or switches to look at (default all).")
    private @Nullable String node;

    @Option(
            names = "--until",
            paramLabel = "T",
            description = "Stop at this simulated time, and print the state of --node.")
    private @Nullable String until;

    @Option(
            names = "--until-event",
            paramLabel = "GLOB[:N]",
            description = "Likewise, just after the first or the Nth event of such a type.")
    private @Nullable String untilEvent;

    @Option(names = "--events", description = "Print the traced events.")
    private boolean printEvents;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Keep the traced events in a folder, for 'events' and 'explain'.")
    private @Nullable Path out;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Write the packets that the hosts send.")
    private @Nullable Path pcap;

    @Option(names = "--set", paramLabel = "PATH=VALUE", description = "What if this setting had been different?")
    private List<String> changes = new ArrayList<>();

    @Option(names = "--from", paramLabel = "T", description = "When --set takes effect (default 0).")
    private @Nullable String from;

    @Mixin
    private ClasspathOption classpath;

    @Mixin
    private ProgramsOption programs;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException {
        Arguments.refuseIf(
                from != null && changes.isEmpty(), "--from", "says when --set takes effect, so it needs one");
        long limit = Arguments.time("--until", until, Time.NEVER);
        try (RunArgument argument = source;
                PrintWriter text = Arguments.standardOutput()) {
            Outputs outputs = new Outputs(command, argument.inputs());
            RunFolder folder = out == null ? null : outputs.folder(out);
            OutputFile capture = outputs.replacing("--pcap", pcap, ".pcap");
            StoredRun run = argument.open();
            BitSet nodes = Arguments.nodes(run.file(), "--node", node);

            ScenarioFile file = RunArgument.executable(run, classpath, programs);
            WhatIf whatIf = changes.isEmpty() ? null : new WhatIf(file, changes, Arguments.time("--from", from, 0));
            if (whatIf != null) {
                programs.require(whatIf.after(), "--set");
            }
            BitSet none = new BitSet();
            long stop = untilEvent == null
                    ? limit
                    : find(run, file, new Replay.Plan(nodes, new Detail(nodes, none), whatIf), untilEvent, limit, text);
            Detail detail = new Detail(printEvents || out != null ? nodes : none, pcap == null ? none : nodes);
            if (whatIf != null && (folder != null || capture != null)) {
                checkWhatIf(run, file, whatIf, stop);
            }
            return replay(run, file, new Replay.Plan(nodes, detail, whatIf), stop, new Kept(folder, capture), text);
        }
    }

    private int replay(StoredRun run, ScenarioFile file, Replay.Plan plan, long stop, Kept kept, PrintWriter text)
            throws IOException {
        try (Replay replay = new Replay(run, file, plan)) {
            ScenarioFile shown = plan.whatIf() == null ? file : plan.whatIf().after();
            Replay.Verification verification;
            try (RunOutput files = new RunOutput(shown, kept.folder, kept.capture, true)) {
                RunListener listener = printEvents ? files.and(printer(shown, plan.nodes(), text)) : files;
                verification = replay.runUntil(
                        stop, printEvents || kept.folder != null ? replay.withAllLids(listener, stop) : listener);
            }
            ReplayReport report = new ReplayReport(run, shown, replay, verification, text);
            if (node != null && stop != Time.NEVER) {
                plan.nodes().stream().forEach(report::state);
            }
            return report.conclude(plan) ? ExitStatus.OK : ExitStatus.FAILED;
        }
    }

    /**
     * Replays a what-if up to its start, without output. A change that has an effect before then is refused, and no
     * file may be written before that is known.
     */
    private static void checkWhatIf(StoredRun run, ScenarioFile file, WhatIf whatIf, long stop) {
        try (Replay replay = new Replay(run, file, new Replay.Plan(new BitSet(), Detail.notableOnly(), whatIf))) {
            replay.runUntil(Math.min(stop, whatIf.from()), RunListener.of(event -> {}));
        }
    }

    /**
     * Finds the event of {@code --until-event}, and returns the time just after it. This search runs in steps and
     * overshoots, so a second replay is needed to stop exactly there.
     */
    private static long find(
            StoredRun run, ScenarioFile file, Replay.Plan plan, String wanted, long limit, PrintWriter text) {
        String[] parts = wanted.split(":(?=[^:]*$)", -1);
        long nth = parts.length == 1
                ? 1
                : Arguments.setting("--until-event", parts[1]).integer(1, Long.MAX_VALUE);
        Predicate<String> types = Glob.matcher(parts[0]);
        AtomicLong seen = new AtomicLong();
        List<Event> found = new ArrayList<>();
        EventText words = new EventText(file.scenario().topology());
        RunListener counter = RunListener.of(event -> {
            words.learn(event);
            if (plan.nodes().get(event.node()) && types.test(event.type().name()) && seen.incrementAndGet() == nth) {
                found.add(event);
            }
        });
        try (Replay replay = new Replay(run, file, plan)) {
            Replay.Verification verification =
                    replay.runUntil(limit, replay.withAllLids(counter, limit), () -> !found.isEmpty());
            if (found.isEmpty() && verification.divergence() != null) {
                return limit;
            }
        }
        Arguments.refuseIf(
                found.isEmpty(), "--until-event " + wanted, "the replay has " + seen + " events of such a type");
        text.println("stopped after: " + words.plain(found.get(0)));
        return found.get(0).time() + 1;
    }

    private static Consumer<Event> printer(ScenarioFile file, BitSet nodes, PrintWriter text) {
        EventText words = new EventText(file.scenario().topology());
        return event -> {
            words.learn(event);
            if (nodes.get(event.node())) {
                text.println(words.plain(event));
            }
        };
    }
}
