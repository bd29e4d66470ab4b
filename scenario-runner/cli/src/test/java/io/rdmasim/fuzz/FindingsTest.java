package io.rdmasim.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each file is an input that once broke the parser whose folder it is in, or a sample to start a search from. */
class FindingsTest {
    static List<Path> inputs() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/test/resources/fuzz"))) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("inputs")
    void itIsTakenOrRefusedCleanly(Path input) {
        assertThatCode(() -> Targets.feed(input.getParent().getFileName().toString(), Files.readAllBytes(input)))
                .doesNotThrowAnyException();
    }
}
