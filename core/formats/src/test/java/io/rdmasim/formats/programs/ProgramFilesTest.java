package io.rdmasim.formats.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.scenario.program.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgramFilesTest {
    @TempDir
    Path dir;

    private Path allowed;
    private ProgramDirs dirs;

    @BeforeEach
    void makeOneFolderThatIsAllowedAndOneThatIsNot() throws IOException {
        allowed = Files.createDirectory(dir.resolve("bin"));
        executable(allowed.resolve("tool"), "one");
        executable(Files.createDirectory(dir.resolve("bin2")).resolve("tool"), "two");
        Files.createSymbolicLink(allowed.resolve("link"), dir.resolve("bin2/tool"));
        Files.createSymbolicLink(allowed.resolve("folder"), dir.resolve("bin2"));
        dirs = ProgramDirs.parse(":" + Files.createSymbolicLink(dir.resolve("alias"), allowed) + "::");
    }

    @Test
    void aServiceStartsNothingByDefault() throws IOException {
        List<Program> programs =
                programs("command: bin/tool, env: {LD_LIBRARY_PATH: '.:" + allowed + "', LD_PRELOAD: libm.so.6}");
        dirs.check(programs);
        assertThatThrownBy(() -> ProgramDirs.parse("").check(programs))
                .hasMessageContaining("RDMASIM_PROGRAM_DIRS: is not set");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "command: bin2/tool",
                "command: bin/../bin2/tool",
                "command: bin/link",
                "command: bin/folder/tool",
                "command: bin/tool, files: bin/link",
                "command: bin/tool, env: {LD_PRELOAD: DIR/bin2/tool}"
            })
    void aFileCountsByWhereItReallyIs(String keys) throws IOException {
        List<Program> programs = programs(keys.replace("DIR", dir.toString()));
        assertThatThrownBy(() -> dirs.check(programs)).hasMessageContaining("lies outside");
        ProgramDirs.parse(ProgramDirs.neededBy(programs).toString()).check(programs);
    }

    @Test
    void aRelativePathCannotLeadTheLoaderOutOfTheWorkingFolder() throws IOException {
        List<Program> programs = programs("command: bin/tool, env: {LD_LIBRARY_PATH: ..}");
        assertThatThrownBy(() -> dirs.check(programs)).hasMessageContaining("cannot allow ..");
    }

    @Test
    void aProgramMayMoveButNotChange() throws IOException {
        List<FileChecksum> recorded = FileChecksum.namedBy(programs("command: bin/tool"));
        Files.move(allowed.resolve("tool"), dir.resolve("moved"));
        FileChecksum.verify(recorded, programs("command: ./moved"));
        assertThatThrownBy(() -> FileChecksum.verify(recorded, programs("command: bin2/tool")))
                .hasMessageContaining("is not the file that the run used");
    }

    @Test
    void aLibraryIsRecordedOnceAndMayNotChangeDuringARun() throws IOException {
        Path library = Files.writeString(dir.resolve("odd \\n\nname.so"), "one");
        List<FileChecksum> recorded = new ArrayList<>();
        LoadedFiles loaded = new LoadedFiles(recorded::add);
        loaded.accept(library);
        loaded.accept(library);
        assertThat(recorded).hasSize(1);
        assertThat(FileChecksum.read(
                        Files.writeString(dir.resolve("list"), recorded.get(0).line())))
                .isEqualTo(recorded);
        Files.writeString(library, "other");
        assertThatThrownBy(() -> loaded.accept(library)).hasMessageContaining("has changed during the run");
    }

    private List<Program> programs(String keys) throws IOException {
        String yaml = "duration: 1s\nfabric: {topology: 'star:2'}\napps: [{app: program, hosts: h1, " + keys + "}]";
        return ScenarioFile.load(Files.writeString(dir.resolve("s.yaml"), yaml), List.of())
                .scenario()
                .realPrograms();
    }

    private static void executable(Path file, String content) throws IOException {
        Files.setPosixFilePermissions(Files.writeString(file, content), PosixFilePermissions.fromString("rwx------"));
    }
}
