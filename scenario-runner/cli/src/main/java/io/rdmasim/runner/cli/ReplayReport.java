package io.rdmasim.runner.cli;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.replay.Replay;
import io.rdmasim.local.replay.WhatIf;
import io.rdmasim.local.search.Trial;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.scenario.Units;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** What a replay prints. */
record ReplayReport(
        StoredRun run, ScenarioFile file, Replay replay, Replay.Verification verification, PrintWriter out) {
    void state(int node) {
        out.printf("%s at %s s%n", name(node), EventText.seconds(verification.until()));
        for (Table table : replay.inspect(node)) {
            out.printf("%n%s: %s%n", table.title(), table.rows().size());
            if (!table.rows().isEmpty()) {
                Columns.of(Stream.concat(Stream.<List<?>>of(table.columns()), table.rows().stream())
                                .toList())
                        .forEach(line -> out.println("  " + line));
            }
        }
        out.println();
    }

    /** Prints how the replay ended. Returns false if it diverged, or if a what-if failed an expectation. */
    boolean conclude(Replay.Plan plan) {
        String until = Units.formatTime(verification.until());
        if (replay.isWhole()) {
            out.println("replayed the whole fabric to " + until);
        } else {
            String first = name(plan.nodes().nextSetBit(0));
            out.printf(
                    Locale.ROOT,
                    "replayed %s to %s: %,d packets in, %,d out%n",
                    replay.size() == 1 ? first + " alone" : first + " with " + (replay.size() - 1) + " other nodes",
                    until,
                    verification.received(),
                    verification.verified());
        }
        if (verification.divergence() != null) {
            out.println("DIVERGED: " + verification.divergence());
            return false;
        }
        WhatIf whatIf = plan.whatIf();
        if (whatIf == null || whatIf.from() > 0) {
            out.printf(
                    Locale.ROOT,
                    "verified: all %,d %s%s match the record%s%n",
                    verification.verified(),
                    run.traffic().isPresent() ? "packets" : "events",
                    whatIf == null ? "" : " before " + Units.formatTime(Math.min(verification.until(), whatIf.from())),
                    verification.digestChecked() ? ", and so does the digest" : "");
        }
        return whatIf == null || compare();
    }

    private boolean compare() {
        if (replay.processesWithOldSettings() > 0) {
            Rdmasim.warn(replay.processesWithOldSettings()
                    + " running processes keep their settings until they are restarted");
        }
        if (verification.until() < file.scenario().duration()) {
            return true;
        }
        RunResult result = RunResult.of(file.scenario(), file.expectations(), replay.tally());
        Map<String, Number> recorded =
                run.ending().map(StoredRun.Ending::metrics).orElse(Map.of());
        List<List<?>> rows = new ArrayList<>(List.of(List.of("metric", "recorded", "what if")));
        Stream.concat(recorded.keySet().stream(), result.metrics().keySet().stream())
                .distinct()
                .sorted()
                .forEach(metric -> {
                    double before = recorded.getOrDefault(metric, 0).doubleValue();
                    double after = result.metrics().getOrDefault(metric, 0).doubleValue();
                    if (before != after) {
                        rows.add(List.of(metric, recorded.isEmpty() ? "-" : Figures.of(before), Figures.of(after)));
                    }
                });
        (rows.size() == 1 ? List.of("no metric changes") : Columns.of(rows)).forEach(out::println);
        if (!result.passed()) {
            out.println("FAILED: " + new Trial(result, "").failure());
        }
        return result.passed();
    }

    private String name(int node) {
        return file.scenario().topology().node(node).name();
    }
}
