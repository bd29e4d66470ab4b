package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** process_vm_readv and process_vm_writev, which take the simulated process ids. */
class CrossMemoryTest {
    @Test
    void aChildReadsAndWritesItsParentsMemory(@TempDir Path folder) throws Exception {
        Path program = ProgramRig.compile("core/programs/src/test/c/cross_memory.c", folder);

        assertThat(ProgramRig.run(KernelTest.scenario(program.toString()))
                        .succeeded("test")
                        .lines())
                .containsExactly("read 6: parent", "No such process", "Bad address", "written: child");
    }
}
