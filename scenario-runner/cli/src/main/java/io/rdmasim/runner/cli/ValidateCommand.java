package io.rdmasim.runner.cli;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Units;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "validate", description = "Check a scenario without running it.")
final class ValidateCommand implements Runnable {
    @Mixin
    private ScenarioOptions options;

    @Override
    public void run() {
        ScenarioFile file = options.load();
        Scenario scenario = file.scenario();
        System.out.printf(
                Locale.ROOT,
                "%s is valid: %,d hosts, %,d switches, %d apps, %d faults, %d expectations, %s%n",
                options.file(),
                scenario.topology().hosts().size(),
                scenario.topology().switches().size(),
                scenario.apps().size(),
                scenario.faults().size(),
                file.expectations().size(),
                Units.formatTime(scenario.duration()));
    }
}
