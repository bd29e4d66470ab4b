package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** An invariant accuses the user's app, so the built-in apps must never break one, whatever the faults. */
class BuiltInAppsTest {

    @Property(tries = 200, seed = "1", shrinking = ShrinkingMode.OFF)
    void underRandomFaults(@ForAll long seed) {
        String yaml = RandomApps.scenario(seed);
        RunResult result = Shipped.run(ScenarioFile.of(new ScenarioText(yaml, null)), event -> {});

        assertThat(result.invariants()).as(yaml).isNotEmpty().allMatch(check -> check.violations() == 0);
    }
}
