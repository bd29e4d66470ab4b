package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A span lasts as long as what it stands for. */
class PerfettoTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {at: 1s, do: port-down, hosts: h1}, {at: 3s, do: port-up, hosts: h1}                   | 1.0-3.0
            {at: 1s, do: port-down, hosts: h1, for: 6s}, {at: 3s, do: port-up, hosts: h1}          | 1.0-3.0
            {at: 1s, do: port-down, hosts: h1, for: 1s}, {at: 3s, do: port-up, hosts: h1}          | 1.0-2.0
            {at: 1s, do: port-down, hosts: h1}, {at: 3s, do: port-up, switches: leaf0}             | 1.0-3.0
            {at: 1s, do: port-down, hosts: h1}, {at: 3s, do: port-up, hosts: h2}                   | 1.0-10.0
            {at: 1s, do: port-down, links: "leaf0:2"}, {at: 3s, do: port-up, links: "leaf0:3"}     | 1.0-10.0
            {at: 1s, do: port-down, links: "leaf0:2"}, {at: 9.5s, do: port-up, links: "leaf0:2"}   | 1.0-9.5
            {at: 1s, do: port-down, hosts: h1, every: 5s}, {at: 2s, do: port-up, hosts: h1, every: 5s} | 1.0-2.0 6.0-7.0
            {at: 1s, do: split, hosts: h1}, {at: 3s, do: port-up, hosts: h1}                       | 1.0-3.0
            {at: 1s, do: crash, hosts: h1}, {at: 3s, do: port-up, hosts: h1}                       | 1.0-10.0
            {at: 1s, do: pause, hosts: h1, for: 3s, every: 2s, times: 2}                           | 1.0-4.0 3.0-6.0
            {at: 1s, do: restart, hosts: h1, for: 1s}, {at: 3s, do: addr-change, hosts: h1}        | 1.0-2.0
            """)
    void aFaultEndsWhenItsEffectDoes(String faults, String times) throws IOException {
        for (String layer : List.of("infiniband", "roce")) {
            Path run = Cli.run(
                    "duration: 10s\nfabric: {topology: 'star:3', link_layer: %s}\nfaults: [%s]"
                            .formatted(layer, faults),
                    dir.resolve(layer));
            assertThat(spans(run, "fault")).containsExactly(times.split(" "));
            assertThat(spans(run, "fault", "--type", "fault.begin")).containsExactly(times.split(" "));
        }
    }

    @Test
    void aConnectionEndsWithItsProcess() throws IOException {
        Path run = Cli.run(Cli.PAIR.replace("restart, hosts: h1", "restart, hosts: h2"), dir.resolve("run"));
        assertThat(spans(run, "app 1 connection 0")).containsExactly("0.0-1.0", "2.0-4.0");
    }

    /** The spans whose names begin so, each as its two times in seconds. */
    private List<String> spans(Path run, String name, String... filter) throws IOException {
        Path trace = dir.resolve("trace.json");
        rdmasim(Stream.concat(Stream.of("events", run, "--perfetto", trace), Stream.of(filter))
                        .toArray())
                .expect(0);
        Map<String, Double> begun = new HashMap<>();
        List<String> spans = new ArrayList<>();
        for (JsonNode entry : Json.read(trace).required("traceEvents")) {
            String id = entry.path("pid") + " " + entry.path("id2");
            double seconds = entry.path("ts").asDouble() / 1e6;
            if (entry.path("ph").asText().equals("b")) {
                assertThat(begun.put(id, seconds)).isNull();
            } else if (entry.path("ph").asText().equals("e")
                    && entry.path("name").asText().startsWith(name)) {
                spans.add(String.format(Locale.ROOT, "%.1f-%.1f", begun.get(id), seconds));
            }
        }
        return spans;
    }
}
