package io.rdmasim.sim.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class ShellWordsTest {
    @Test
    void splitsAsAShellWould() {
        assertThat(ShellWords.split("  a\t'b  c' \"d \\\" \\e $F\" g\\ h '' i#j'k' \\\n l # m\n n")
                        .words())
                .containsExactly("a", "b  c", "d \" \\e $F", "g h", "", "i#jk", "l", "n");
    }

    @Test
    void readsBackWhatItHasJoined() {
        List<String> words = List.of("sh", "-c", "echo 'a' \"b\" \\ > c; d", "", "#", "two\nlines");
        assertThat(ShellWords.split(ShellWords.join(words)).words()).isEqualTo(words);
    }

    @Test
    void refusesAnOpenQuoteAndWhatOnlyAShellCouldDo() {
        assertThatThrownBy(() -> ShellWords.split("echo 'a")).hasMessage("the quote ' is not closed");
        assertThatThrownBy(() -> ShellWords.split("rping -s >log"))
                .hasMessageContaining("no shell runs the command, so '>'");
    }
}
