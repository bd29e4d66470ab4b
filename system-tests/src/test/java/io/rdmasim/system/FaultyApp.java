package io.rdmasim.system;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Goes wrong after 5 ms, in the way that its scenario chooses. */
public final class FaultyApp implements App {

    public enum Fault {
        THROWS,
        LOOPS
    }

    public record Settings(Fault fault) {}

    private final AppContext process;
    private final Settings settings;

    public FaultyApp(AppContext process, Settings settings) {
        this.process = process;
        this.settings = settings;
    }

    static Path scenario(Path dir, String fault) throws IOException {
        return Files.writeString(dir.resolve("faulty.yaml"), """
                duration: 1s
                fabric: {topology: 'star:4', timing: coarse}
                machines: [{costs: {wake_up: 0, callback: 0}}]
                apps: [{app: io.rdmasim.system.FaultyApp, hosts: h2, fault: %s}]
                """.formatted(fault));
    }

    @Override
    public void start() {
        process.newTimer(this::goWrong).arm(5 * Time.MILLISECOND);
    }

    private void goWrong() {
        process.print("last words");
        while (settings.fault == Fault.LOOPS) {
            Thread.onSpinWait();
        }
        throw new IllegalStateException("no credits left");
    }
}
