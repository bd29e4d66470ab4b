package io.rdmasim.formats.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.program.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProgramScenarioTest {
    private static final String HEAD = "duration: 1s\nfabric: {topology: 'star:4'}\n";

    @TempDir
    Path dir;

    @Test
    void eachHostGetsItsOwnCommand() throws IOException {
        ScenarioFile file = load("apps: [{app: program, hosts: 'h[2-3]', command: \"tool --id {index} '{host} x'\"}]");
        assertThat(commands(file))
                .extracting(Command::arguments)
                .containsExactly(List.of("tool", "--id", "0", "h2 x"), List.of("tool", "--id", "1", "h3 x"));
        assertThat(commands(file).get(0).executable()).isEqualTo("tool");
        assertThat(file.text().yaml()).doesNotContain(dir.toString());
    }

    @Test
    void aCopyOfTheScenarioGivesTheSameCommands() throws IOException {
        ScenarioFile file = load("""
                apps:
                  - {app: program, name: a, hosts: h1, command: [./a, '', ' b ', 'null', '~'], env: {E: '', N: 'null'}, files: ../c.conf}
                  - {app: program, name: b, hosts: h2, command: b}
                faults: [{at: 1ms, do: restart, hosts: h2, for: 1ms, set: {command: bin/b2}}]
                """);
        assertThat(commands(file)).extracting(Command::executable).containsExactly(dir + "/a", "b", dir + "/bin/b2");
        Command first = commands(file).get(0);
        assertThat(first.arguments()).containsExactly("./a", "", " b ", "null", "~");
        assertThat(first.environment()).containsExactly(Map.entry("E", ""), Map.entry("N", "null"));
        assertThat(first.files()).containsExactly(dir + "/../c.conf");
        assertThat(commands(ScenarioFile.of(file.text()))).isEqualTo(commands(file));
        assertThat(commands(file.with(List.of("seed=2")))).isEqualTo(commands(file));
    }

    @Test
    void nothingStartsWithoutALauncher() throws IOException {
        ScenarioFile file = load("apps: [{app: program, hosts: h1, command: a}]");
        assertThatThrownBy(() ->
                        file.scenario().launcher().open().start(commands(file).get(0), "h1"))
                .hasMessageContaining("not allowed");
    }

    @Test
    void aScenarioFromAStrangerHasNoPrograms() {
        assertThatThrownBy(() -> ScenarioFile.confined(
                        HEAD + "apps: [{app: program, hosts: h1, command: a}]", "body", List.of(), dir, dir))
                .hasMessageContaining("real programs cannot be started over HTTP");
    }

    @ParameterizedTest
    @ValueSource(strings = {"command: other", "env.LD_PRELOAD: /lib/other.so", "apps.program.files: /etc/passwd"})
    void aLiveFaultCannotChangeAProgram(String change) throws IOException {
        ScenarioFile file = load("apps: [{app: program, hosts: h1, command: a}]");
        assertThat(file.fault("{do: restart, hosts: h1, for: 1ms}", 0).changes().apps())
                .isEmpty();
        assertThatThrownBy(() -> file.fault("{do: restart, hosts: h1, for: 1ms, set: {" + change + "}}", 0))
                .hasMessageContaining("cannot change a real program");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            command: []                          | apps.0.command: names no program
            command: A=1 tool                    | give variables under 'env'
            command: "a 'b"                      | apps.0.command: the quote ' is not closed
            command: ["a\\0"]                   | holds a NUL
            command: a, env: {A=1: x}            | 'A=1' is not the name of a variable
            command: a, files: [x/c, y/c]        | two files are called 'c'
            command: a, respawn: 0               | must be above 0
            """)
    void aMistakeIsNamedWithItsLine(String keys, String cause) {
        assertThatThrownBy(() -> load("apps: [{app: program, hosts: h1, " + keys + "}]"))
                .hasMessageContaining("s.yaml:3")
                .hasMessageContaining(cause);
    }

    @Test
    void aRestartCannotMoveAProgramsFolder() {
        assertThatThrownBy(() -> load("""
            apps: [{app: program, hosts: h1, command: ./a}]
            faults: [{do: restart, hosts: h1, for: 1ms, set: {relative_to: other}}]
            """)).hasMessageContaining("a restart cannot change this");
    }

    @Test
    void onlyAProgramHasTheMetricsOfPrograms() throws IOException {
        String apps = "apps: [{app: program, hosts: h1, command: a}, {app: server, hosts: h2}]\n";
        ScenarioFile file = load(apps + "expect: {apps.program.failed: 0}");
        assertThat(ScenarioFile.recorded(file.text(), Scenario.MODEL_VERSION + 1)
                        .expectations())
                .hasSize(1);
        assertThatThrownBy(() -> load(apps + "expect: {apps.server.failed: 0}")).hasMessageContaining("unknown metric");
    }

    private ScenarioFile load(String rest) throws IOException {
        return ScenarioFile.load(Files.writeString(dir.resolve("s.yaml"), HEAD + rest), List.of());
    }

    private static List<Command> commands(ScenarioFile file) {
        return file.scenario().realPrograms().stream().map(Program::command).toList();
    }
}
