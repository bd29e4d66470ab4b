package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.ProgramEvent;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the simulated kernel to what Linux does for threads, processes, signals and time. */
class KernelTest {
    @TempDir
    static Path folder;

    private static Path posix;

    @BeforeAll
    static void compile() throws Exception {
        posix = ProgramRig.compile("core/programs/src/test/c/posix.c", folder);
    }

    static String scenario(String command) {
        return """
            duration: 2h
            fabric: {topology: "star:2"}
            apps:
              - {app: program, name: test, hosts: h1, command: %s}
            """.formatted(command);
    }

    private static List<String> printedBy(String name) {
        ProgramRig.Result result =
                ProgramRig.repeatable(scenario(posix + " " + name)).succeeded("test");
        assertThat(result.notSimulated()).isEmpty();
        return result.lines();
    }

    @Test
    void allClocksShowSimulatedTime() {
        assertThat(printedBy("clocks"))
                .containsExactly("slept 3600000 ms, 7200 Gcycles, until 1893459600", "used 2 ms of CPU");
    }

    @Test
    void nothingOfTheRealProcessShows() {
        List<String> lines = printedBy("identity");
        assertThat(lines.get(0)).isEqualTo("h1 pid 1000 in /run/rdmasim cpu 0");
        String fixed = lines.get(1).replaceFirst(" random .*", "");
        assertThat(ProgramRig.run("seed: 2\n" + scenario(posix + " identity"))
                        .lines()
                        .get(1))
                .as("only the random bytes follow the seed")
                .startsWith(fixed)
                .isNotEqualTo(lines.get(1));
    }

    @Test
    void threadsExcludeAndJoinEachOther() {
        assertThat(printedBy("threads")).containsExactly("total 360, returned 36", "Connection timed out at 2 s");
    }

    @Test
    void aSleepingThreadCanBeCancelled() {
        assertThat(printedBy("cancel")).containsExactly("cancelled 1");
    }

    @Test
    void threadsThatSpinOnMemoryTakeTurns() {
        assertThat(printedBy("spin")).containsExactly("50 rallies");
    }

    @Test
    void aLoopThatCountsInMemoryIsNotTakenForASpin() {
        assertThat(printedBy("count")).containsExactly("counted to 100000000");
    }

    @Test
    void signalsInterruptWaitAndCanBeLeft() {
        assertThat(printedBy("signals"))
                .containsExactly(
                        "sleep left 1 s",
                        "spun until 2 s",
                        "blocked 14, unblocked 10",
                        "signalfd 10 from self 1",
                        "survived two faults");
    }

    @Test
    void aSignalfdCannotTakeSigkill() {
        assertThat(printedBy("kill")).containsExactly("killed by 9");
    }

    @Test
    void processesForkExecuteAndAreWaitedFor() {
        assertThat(printedBy("processes"))
                .containsExactly(
                        "read 5 hello, then 0",
                        "child 1 exited 7, signal 17",
                        "killed by 15",
                        "h1",
                        "spawn of a missing file: No such file or directory");
    }

    @Test
    void epollReportsEdgesAndTimers() {
        assertThat(printedBy("events"))
                .containsExactly("edge 1 from 2, then 0", "timer 1 at 2 s", "4 expiries, count 3", "polled until 15 s");
    }

    @Test
    void aShellRunsPipelinesInItsOwnFolder() {
        String script =
                "echo b a > f; for w in $(cat f); do echo $w; done | sort | tr -d '\\\\n'; echo; ls; cat /sys/devices/system/cpu/online > /dev/stderr; sleep 9; date +%T";
        assertThat(ProgramRig.repeatable(scenario("[sh, -c, \"" + script + "\"]"))
                        .succeeded("test")
                        .lines())
                .containsExactly("ab", "f", "0-3", "00:00:09");
    }

    @Test
    void aFaultKillsTheProgramWithItsSignal() {
        assertThat(ProgramRig.run(scenario(posix + " crash")).events(ProgramEvent.Exited.class))
                .extracting(ProgramEvent.Exited::signal)
                .containsExactly(11);
    }

    @Test
    void aCallThatIsNotSimulatedFailsAndIsNamed() {
        ProgramRig.Result result = ProgramRig.run(scenario(posix + " lacking"));
        assertThat(result.lines()).containsExactly("-1 returned");
        assertThat(result.notSimulated()).containsExactly("the system call inotify_init1");
    }

    @Test
    void aPipeThatFailsTakesNoDescriptor() {
        assertThat(printedBy("last")).containsExactly("pipe -1, Too many open files", "last descriptor is free");
    }

    @Test
    void threadsAreLimited() {
        ProgramRig.Result result = ProgramRig.run(scenario(posix + " many"));
        assertThat(result.lines()).containsExactly("made 999 threads");
        assertThat(result.notSimulated()).containsExactly("more than 1000 threads on a machine");
    }

    @Test
    void aProcessWaitsInSimulatedTimeForALockOnARealFile() {
        String script = "flock f sleep 5 & sleep 1; flock f date +%T";
        assertThat(ProgramRig.run(scenario("[sh, -c, \"" + script + "\"]"))
                        .succeeded("test")
                        .lines())
                .containsExactly("00:00:05");
    }

    @Test
    void everyProgramIsTheSameOrdinaryUser() {
        assertThat(ProgramRig.run(scenario("id")).succeeded("test").lines())
                .containsExactly("uid=1000(rdmasim) gid=1000(rdmasim) groups=1000(rdmasim)");
    }

    @Test
    void randomDeviceOfCppFollowsTheSeed() throws Exception {
        Path program = ProgramRig.compile("core/programs/src/test/c/random_device.cc", folder, "-lstdc++");
        assertThat(ProgramRig.repeatable(scenario(program.toString()))
                        .succeeded("test")
                        .lines())
                .hasSize(2)
                .doesNotHaveDuplicates();
    }
}
