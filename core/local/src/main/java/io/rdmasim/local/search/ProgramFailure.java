package io.rdmasim.local.search;

import io.rdmasim.formats.Printable;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.linux.ExitStatus;
import io.rdmasim.sim.observe.ProgramCounter;

/**
 * A way in which a real program fails. Any client fails once its server is cut from the scenario, so a count of failures
 * does not tell whether a smaller scenario has the same one.
 *
 * @param message its last words without their numbers, or empty if they say nothing about how it ended
 */
public record ProgramFailure(String app, ExitStatus status, String message) {
    private static final int SIGABRT = 6;

    /** A program explains an exit or a failed assertion, but what it printed before any other signal is chance. */
    static ProgramFailure of(ProgramEvent.Exited exit) {
        boolean explained = exit.signal() == 0 || exit.signal() == SIGABRT;
        return new ProgramFailure(
                exit.name(),
                new ExitStatus(exit.status(), exit.signal()),
                explained ? exit.text().replaceAll("0x\\p{XDigit}+|\\d+", "N") : "");
    }

    String metric() {
        return ProgramCounter.FAILED.metric(app);
    }

    @Override
    public String toString() {
        return "the program '" + app + "' " + status
                + (message.isEmpty() ? "" : " after \"" + Printable.of(message) + '"');
    }
}
