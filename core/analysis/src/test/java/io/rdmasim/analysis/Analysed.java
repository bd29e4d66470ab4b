package io.rdmasim.analysis;

import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import java.util.List;

/** Applies the analysis to what a {@link Rig} has recorded so far. */
public final class Analysed {
    private Analysed() {}

    public static RunResult result(Rig rig) {
        return RunResult.of(rig.scenario(), List.of(), rig.tally());
    }

    public static Explanation explanation(Rig rig) {
        Explainer explainer = new Explainer(rig.topology());
        rig.events().forEach(explainer);
        return explainer.explain(node -> true);
    }

    public static List<Failure> failures(Rig rig) {
        return explanation(rig).groups().stream()
                .flatMap(group -> group.failures().stream())
                .toList();
    }

    /** Runs a scenario to its end, and explains it from the events that an ordinary run keeps. */
    public static Explanation explain(Topology topology, Part... parts) {
        Rig rig = Rig.untraced(topology, parts);
        rig.finish();
        return explanation(rig);
    }

    public static String report(Explanation explanation) {
        return String.join("\n", ExplanationReport.lines(explanation, true));
    }
}
