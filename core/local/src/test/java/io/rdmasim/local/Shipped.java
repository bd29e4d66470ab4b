package io.rdmasim.local;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.observe.Detail;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** The scenarios that come with the project. */
final class Shipped {
    static final Path FOLDER = Path.of(System.getProperty("rdmasim.checkout"), "scenarios");

    private Shipped() {}

    static ScenarioFile load(String name, String... overrides) {
        return ScenarioFile.load(FOLDER.resolve(name + ".yaml"), List.of(overrides), AppClasses.ofCaller());
    }

    /** Run to its end, with everything on record. */
    static FileRig traced(String name, String... overrides) {
        FileRig rig = new FileRig(load(name, overrides));
        rig.finish();
        return rig;
    }

    static RunResult result(String name, String... overrides) {
        return run(load(name, overrides), event -> {});
    }

    static RunResult run(ScenarioFile file, Consumer<Event> notable) {
        Outcome outcome = LocalRun.run(file.scenario(), Detail.notableOnly(), 1, RunListener.of(notable));
        return RunResult.of(file.scenario(), file.expectations(), outcome.tally());
    }

    static Explanation explain(ScenarioFile file) {
        Explainer explainer = new Explainer(file.scenario().topology());
        run(file, explainer);
        return explainer.explain(node -> true);
    }

    static Explanation explain(String yaml, String... overrides) {
        return explain(parse(yaml, overrides));
    }

    static ScenarioFile parse(String yaml, String... overrides) {
        return ScenarioFile.parse(yaml, "1min", List.of(overrides), AppClasses.ofCaller());
    }

    static String report(Explanation explanation) {
        return String.join("\n", ExplanationReport.lines(explanation, true));
    }
}
