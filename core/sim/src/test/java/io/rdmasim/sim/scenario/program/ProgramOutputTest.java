package io.rdmasim.sim.scenario.program;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgramOutputTest {
    private final List<String> printed = new ArrayList<>();
    private final ProgramOutput output = new ProgramOutput(printed::add);

    @Test
    void keepsTheLinesOfTheTwoStreamsApart() {
        write(1, "one ");
        write(2, "bad\r\n\n");
        write(1, "line\nrest");
        assertThat(printed).containsExactly("bad", "", "one line");
        output.flush();
        assertThat(printed).last().isEqualTo("rest");
        assertThat(output.takeLastError()).isEqualTo("bad");
        assertThat(output.takeLastError()).isEmpty();
    }

    @Test
    void cutsALongLineBetweenCharacters() {
        String line = "\u20ac".repeat(ProgramOutput.MAX_LINE_BYTES);
        write(1, line + "\n");
        assertThat(printed).hasSize(3);
        assertThat(String.join("", printed)).isEqualTo(line);
    }

    @Test
    void dropsLinesBeyondTheLimitButStillKnowsTheLastError() {
        write(1, "\n".repeat(ProgramOutput.MAX_LINES + 5));
        write(2, "the cause\n");
        assertThat(printed)
                .hasSize(ProgramOutput.MAX_LINES + 1)
                .last()
                .asString()
                .contains("100,000 lines or 16 MiB");
        assertThat(output.takeLastError()).isEqualTo("the cause");
    }

    @Test
    void dropsBytesBeyondTheLimit() {
        write(1, "x".repeat(2 * ProgramOutput.MAX_BYTES));
        assertThat(printed).hasSize(ProgramOutput.MAX_BYTES / ProgramOutput.MAX_LINE_BYTES + 1);
    }

    private void write(int stream, String text) {
        output.write(stream, text.getBytes(UTF_8));
    }
}
