package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Failure;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.rig.Rig;
import java.util.List;

/** A {@link Rig} for a scenario that is written in YAML, with analysis of its result. */
final class FileRig extends Rig {
    private final ScenarioFile file;

    FileRig(String yaml) {
        this(new ScenarioText(yaml, null));
    }

    FileRig(ScenarioText text) {
        this(ScenarioFile.of(text));
    }

    FileRig(ScenarioFile file) {
        super(file.scenario());
        this.file = file;
    }

    /** Four hosts on one InfiniBand switch. */
    static FileRig star(String moreYaml) {
        return on("topology: 'star:4'", moreYaml);
    }

    /** It has run for a millisecond, so faults without a time are in force. */
    static FileRig on(String fabric, String moreYaml) {
        FileRig rig = new FileRig("duration: 1h\nfabric: {link_training: 10ms, " + fabric + "}\n" + moreYaml);
        rig.run(MILLISECOND);
        return rig;
    }

    /** Runs a scenario to its end. */
    static RunResult result(String yaml) {
        FileRig rig = new FileRig(yaml);
        rig.finish();
        return rig.analysed();
    }

    void inject(String fault) {
        inject(file.fault(fault, now()));
    }

    /** The result so far, with findings, invariants and verdicts. */
    RunResult analysed() {
        return RunResult.of(scenario(), file.expectations(), tally());
    }

    /** Each failure so far, as explain finds it. */
    List<Failure> failures() {
        Explainer explainer = new Explainer(topology());
        events().forEach(explainer);
        return explainer.explain(node -> true).groups().stream()
                .flatMap(group -> group.failures().stream())
                .toList();
    }
}
