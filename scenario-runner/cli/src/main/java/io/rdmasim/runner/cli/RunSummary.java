package io.rdmasim.runner.cli;

import com.google.errorprone.annotations.FormatMethod;
import com.google.errorprone.annotations.FormatString;
import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.series.Effects;
import io.rdmasim.analysis.series.Harm;
import io.rdmasim.analysis.series.Step;
import io.rdmasim.analysis.series.StepEffect;
import io.rdmasim.api.Time;
import io.rdmasim.formats.Printable;
import io.rdmasim.formats.run.Execution;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.host.verbs.WorkQueues;
import io.rdmasim.sim.observe.ProgramCounter;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The few lines that a run prints at its end. Rows with nothing to say are left out. */
final class RunSummary {
    /** The latency of a real cable of 2 km. */
    private static final long LONG_LINK = 10 * Time.MICROSECOND;

    /** How many faults' worst steps, and how many of the worst hosts, are named. */
    private static final int MOST_NAMED = 3;

    private final StringBuilder text = new StringBuilder();
    private final RunResult result;
    private boolean showsLatency;

    private RunSummary(RunResult result) {
        this.result = result;
    }

    /** Writes the run's summary and prints these lines. Returns the exit status. */
    static int conclude(String runId, ScenarioFile file, Outcome outcome, Duration wall, RunOutput files)
            throws IOException {
        RunResult result = RunResult.of(file.scenario(), file.expectations(), outcome.tally());
        Effects effects = files.complete(runId, file, result, outcome, wall);
        System.out.print(of(runId, file.scenario(), result, effects, outcome.execution(), wall, files.folder()));
        return result.passed() ? ExitStatus.OK : ExitStatus.FAILED;
    }

    private static String of(
            String runId,
            Scenario scenario,
            RunResult result,
            Effects effects,
            Execution execution,
            Duration wall,
            Path folder) {
        RunSummary summary = new RunSummary(result);
        String how = execution.shards().isEmpty()
                ? "in one process"
                : String.format(
                        Locale.ROOT,
                        "on %d services, in %,d rounds",
                        execution.shards().size(),
                        execution.rounds());
        summary.row("run", "%s, seed %d", runId, scenario.seed());
        summary.row(
                "time",
                "%s simulated in %.1f s, %s",
                Units.formatTime(scenario.duration()),
                wall.toMillis() / 1000.0,
                how);
        if (execution.cpuSeconds() != null
                && execution.criticalPathSeconds() != null
                && scenario.fabric().regions() != null) {
            summary.row(
                    "cpu",
                    "%.1f s in the model, with a critical path of %.1f s",
                    execution.cpuSeconds(),
                    execution.criticalPathSeconds());
        }
        summary.row(
                "fabric",
                "%,d hosts, %,d switches, %,d links",
                result.count("fabric.hosts"),
                result.count("fabric.switches"),
                result.count("fabric.links"));
        summary.management(scenario);
        summary.connections();
        summary.traffic();
        scenario.apps().forEach(app -> summary.app(app.name()));
        scenario.apps().stream().filter(Deployment::real).forEach(app -> summary.programs(app.name()));
        summary.storage();
        summary.effects(effects);
        summary.longLinks(scenario);
        result.findings()
                .forEach(finding -> summary.row(
                        "finding",
                        "%s%s: %s",
                        finding.kind(),
                        finding.count() > 1 ? ", " + finding.count() + " times; the first" : "",
                        finding.message()));
        result.invariants().stream()
                .filter(check -> check.violations() > 0)
                .forEach(check -> summary.row("invariant", "%s", check.message()));
        summary.row("digest", "%s", result.digest());
        summary.row("folder", "%s", folder);
        summary.expectations();
        return summary.text.toString();
    }

    private void management(Scenario scenario) {
        if (result.count("sm.sweeps") > 0) {
            double up = result.measure("sm.subnet_up_s");
            row(
                    "subnet",
                    "%s; %,d heavy sweeps%s%s",
                    up < Time.toSeconds(scenario.duration())
                            ? String.format(Locale.ROOT, "up at %.3f s", up)
                            : "never up",
                    result.count("sm.sweeps"),
                    longest("sm.reroute_s", "reroute"),
                    longest("sm.failover_s", "failover"));
        }
    }

    private String longest(String metric, String name) {
        return result.measure(metric) > 0
                ? String.format(Locale.ROOT, ", longest %s %.3f s", name, result.measure(metric))
                : "";
    }

    private void connections() {
        if (result.count("connections.wanted") == 0) {
            return;
        }
        long stalled = result.count("connections.stalled");
        row(
                "connections",
                "%,d of %,d up, %,d half-open%s; %,d lost, %,d failed attempts",
                result.count("connections.up"),
                result.count("connections.wanted"),
                result.count("connections.half_open"),
                stalled == 0 ? "" : String.format(Locale.ROOT, ", %,d stalled", stalled),
                result.count("connections.lost"),
                result.count("connections.failed"));
        if (result.count("connections.lost") + result.count("connections.unrecovered") > 0) {
            showsLatency = true;
            row(
                    "recovery",
                    "median %.3f s, p99 %.3f s, longest %.3f s; %,d unrecovered",
                    result.measure("recovery.p50_s"),
                    result.measure("recovery.p99_s"),
                    result.measure("recovery.max_s"),
                    result.count("connections.unrecovered"));
        }
        row(
                "cm",
                "%,d REQs, at most %,d in a second; %,d REJs%s",
                result.count("cm.req"),
                result.count("cm.req.peak_per_s"),
                result.count("cm.rej"),
                breakdown("cm.rej.", "reason "));
    }

    private void traffic() {
        row(
                "packets",
                "%,d sent, %,d delivered, %,d dropped%s",
                result.count("packets.sent"),
                result.count("packets.delivered"),
                result.count("packets.dropped"),
                breakdown("packets.dropped.", ""));
        String completions = counts("wc.", "");
        if (!completions.isEmpty()) {
            row("completions", "%s", completions);
        }
    }

    private void storage() {
        if (result.measure("nvme.io_stall.max_s") > 0) {
            showsLatency = true;
            row(
                    "storage",
                    "longest I/O %.3f s; %,d I/O errors, %,d controllers removed",
                    result.measure("nvme.io_stall.max_s"),
                    result.count("nvme.io_errors"),
                    result.count("nvme.controllers_removed"));
        }
    }

    /**
     * Adds an app's row. An app whose operations are not timed, such as a server, gets one only if something went
     * wrong.
     */
    private void app(String name) {
        String prefix = "apps." + name + ".";
        long errors = result.count(prefix + "errors");
        long unfinished = result.count(prefix + "unfinished");
        boolean timed = result.measure(prefix + "latency.p99_s") > 0;
        if (!timed && errors + unfinished == 0) {
            return;
        }
        StringJoiner parts = new StringJoiner(", ");
        if (result.metrics().containsKey(prefix + "busbw_bytes_per_s")) {
            addSteps(parts, prefix);
        } else {
            addOperations(parts, prefix, errors + unfinished == 0);
        }
        double longest = result.measure(prefix + "latency.max_s");
        if (errors > 0) {
            parts.add(counted(errors, "error"));
        }
        if (unfinished > 0) {
            parts.add(String.format(Locale.ROOT, "%,d unfinished at the end", unfinished));
        }
        if (unfinished > 0 && longest >= Time.toSeconds(WorkQueues.STALL)) {
            parts.add(String.format(Locale.ROOT, "longest wait %.3f s", longest));
        }
        row(name, "%s", parts);
    }

    /** After errors no rate is shown, because that of the successful operations would be read as the whole app's. */
    private void addOperations(StringJoiner parts, String prefix, boolean healthy) {
        parts.add(counted(result.count(prefix + "ops"), "operation"));
        double p99 = result.measure(prefix + "latency.p99_s");
        double gigabits = result.measure(prefix + "bytes_per_s") * 8e-9;
        if (p99 > 0) {
            showsLatency = true;
            parts.add(String.format(Locale.ROOT, "p99 latency %.3f ms", p99 * 1e3));
        }
        if (p99 > 0 && gigabits >= 0.1 && healthy) {
            parts.add(String.format(Locale.ROOT, "%,.1f Gb/s in all", gigabits));
        }
    }

    private void addSteps(StringJoiner parts, String prefix) {
        parts.add(counted(result.count(prefix + "steps"), "step"));
        if (result.count(prefix + "steps") > 0) {
            showsLatency = true;
            parts.add(String.format(
                    Locale.ROOT,
                    "median %.3f ms, longest %.3f ms, bus bandwidth %.2f GB/s",
                    result.measure(prefix + "step.p50_s") * 1e3,
                    result.measure(prefix + "step.max_s") * 1e3,
                    result.measure(prefix + "busbw_bytes_per_s") / 1e9));
        }
    }

    /** Names the worst step of the faults that have several, and the worst hosts. */
    private void effects(Effects effects) {
        for (StepEffect worst : effects.worstSteps().stream().limit(MOST_NAMED).toList()) {
            Step step = worst.step();
            row(
                    "worst step",
                    "%s %,d of %,d, at %s on %s%s: %s",
                    step.action,
                    step.number,
                    worst.of(),
                    Units.formatTime(step.begin),
                    Printable.of(step.names().get(0)),
                    step.targets() == 1 ? "" : String.format(Locale.ROOT, " and %,d more", step.targets() - 1),
                    describe(worst.harm()));
        }
        List<String> hosts = effects.worstHosts().stream()
                .limit(MOST_NAMED)
                .map(host -> Printable.of(host.name()))
                .toList();
        if (!hosts.isEmpty()) {
            row(
                    "worst host",
                    "%s: %s%s",
                    hosts.get(0),
                    describe(effects.worstHosts().get(0).harm()),
                    hosts.size() == 1 ? "" : "; then " + String.join(" and ", hosts.subList(1, hosts.size())));
        }
    }

    private static String describe(Harm harm) {
        StringJoiner parts = new StringJoiner(", ");
        if (harm.errors > 0) {
            parts.add(counted(harm.errors, "error"));
        }
        if (harm.lost > 0) {
            parts.add(counted(harm.lost, "connection") + " lost");
        } else if (harm.failed > 0) {
            parts.add(counted(harm.failed, "failed attempt"));
        }
        if (harm.unrecovered > 0) {
            parts.add(String.format(Locale.ROOT, "%,d unrecovered", harm.unrecovered));
        } else if (harm.longestRecovery > 0) {
            parts.add(String.format(Locale.ROOT, "longest recovery %.3f s", Time.toSeconds(harm.longestRecovery)));
        }
        if (harm.hasStall()) {
            parts.add(String.format(Locale.ROOT, "longest wait %.3f s", Time.toSeconds(harm.longestWait)));
        }
        return parts.toString();
    }

    private void programs(String app) {
        row(
                app,
                "%s started: %,d succeeded, %,d failed, %,d still running",
                counted(result.count(ProgramCounter.STARTED.metric(app)), "program"),
                result.count(ProgramCounter.SUCCEEDED.metric(app)),
                result.count(ProgramCounter.FAILED.metric(app)),
                result.count(ProgramCounter.RUNNING.metric(app)));
    }

    /**
     * Points out long links. They are chosen for running over Kafka, and a reader could mistake their latency for
     * the fabric's.
     */
    private void longLinks(Scenario scenario) {
        long latency = scenario.fabric().edgeLatency();
        boolean distributed = scenario.fabric().regions() != null;
        if (showsLatency && latency >= LONG_LINK) {
            row(
                    "timing",
                    "%s; fabric.timing: wire gives a real fabric's",
                    distributed
                            ? "these times include %s for each long link that a packet crosses (distributed timing)"
                                    .formatted(Units.formatTime(latency))
                            : "these times include %s for each round trip, as host links take %s (coarse timing)"
                                    .formatted(Units.formatTime(4 * latency), Units.formatTime(latency)));
        }
    }

    private static String counted(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    private void expectations() {
        List<Expectation.Verdict> failed =
                result.verdicts().stream().filter(verdict -> !verdict.passed()).toList();
        failed.forEach(verdict ->
                row("FAILED", "%s is %s, expected %s", verdict.metric(), verdict.actual(), verdict.expected()));
        if (!result.verdicts().isEmpty()) {
            row(
                    failed.isEmpty() ? "passed" : "failed",
                    "%d of %d expectations held",
                    result.verdicts().size() - failed.size(),
                    result.verdicts().size());
        }
    }

    private String breakdown(String prefix, String label) {
        String counts = counts(prefix, label);
        return counts.isEmpty() ? "" : " (" + counts + ")";
    }

    private String counts(String prefix, String label) {
        return result.metrics().entrySet().stream()
                .filter(metric ->
                        metric.getKey().startsWith(prefix) && metric.getValue().longValue() > 0)
                .map(metric -> String.format(
                        Locale.ROOT,
                        "%s%s: %,d",
                        label,
                        metric.getKey().substring(prefix.length()),
                        metric.getValue().longValue()))
                .collect(Collectors.joining(", "));
    }

    @FormatMethod
    private void row(String label, @FormatString String format, Object... values) {
        text.append(String.format(Locale.ROOT, "%-12s %s%n", label, String.format(Locale.ROOT, format, values)));
    }
}
