package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TunablesTest {
    @Test
    void aProgramsOwnTunablesLeaveRestartableSequencesOffThroughAnExec() {
        ProgramRig.need("env", "printenv");
        ProgramRig.Result result = ProgramRig.run("""
            fabric: {topology: "star:2"}
            apps:
              - app: program
                name: test
                hosts: h1
                command: env printenv GLIBC_TUNABLES
                env: {GLIBC_TUNABLES: glibc.malloc.arena_max=1}
            """).succeeded("test");

        assertThat(result.lines()).containsExactly("glibc.malloc.arena_max=1:glibc.pthread.rseq=0");
    }
}
