package io.rdmasim.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.programs.ProgramDirs;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.programs.NativeLauncher;
import io.rdmasim.runtime.recorded.RunDefinition;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.scenario.program.NoLauncher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShardProgramsTest {
    private static final ProgramDirs ANYWHERE = ProgramDirs.parse("/");
    private static final int HOSTS = 1;

    private final ScenarioFile file = ScenarioFile.of(new ScenarioText(
            "duration: 1s\nfabric: {topology: 'star:2'}\napps: [{app: program, hosts: h1, command: sh}]", null));

    private final List<FileChecksum> named =
            FileChecksum.namedBy(file.scenario().realPrograms());

    @Test
    void onlyAShardWithProgramsNeedsThePermission() {
        assertThat(grant(0, ProgramDirs.parse(""), named, Set.of())).isEqualTo(NoLauncher.INSTANCE);
        assertThat(grant(HOSTS, ANYWHERE, named, Set.of())).isInstanceOf(NativeLauncher.class);
        assertThatThrownBy(() -> grant(HOSTS, ProgramDirs.parse(""), named, Set.of()))
                .hasMessageContaining(ProgramDirs.VARIABLE);
    }

    @Test
    void anotherExecutableThanTheRunnersIsRefused() {
        List<FileChecksum> other = List.of(new FileChecksum(named.get(0).path(), "0".repeat(64)));
        assertThatThrownBy(() -> grant(HOSTS, ANYWHERE, other, Set.of()))
                .hasMessageContaining("is not the file that the run used");
    }

    @Test
    void aTakeoverWithAnotherLibraryIsRefused(@TempDir Path dir) throws IOException {
        Path library = Files.writeString(dir.resolve("libverbs.so"), "old");
        Set<FileChecksum> loaded = Set.of(FileChecksum.of(library));
        assertThat(grant(HOSTS, ANYWHERE, named, loaded)).isInstanceOf(NativeLauncher.class);
        Files.writeString(library, "new");
        assertThatThrownBy(() -> grant(HOSTS, ANYWHERE, named, loaded))
                .hasMessageContaining("libverbs.so: has changed");
    }

    /** The definition goes through its record, as it does on the way to a service. */
    private Launcher grant(int shard, ProgramDirs dirs, List<FileChecksum> files, Set<FileChecksum> loaded) {
        ShardMap map = new ShardMap(file.scenario().topology().nodes().stream()
                .mapToInt(node -> node.isSwitch() ? 0 : HOSTS)
                .toArray());
        RunDefinition run = RunDefinition.toExecute(
                new RunDefinition(file, map, Detail.notableOnly(), 0, files).toSpec(), () -> AppClasses.NOT_NEEDED);
        return ShardPrograms.grant(run, shard, dirs, loaded, note -> {}).launcher();
    }
}
