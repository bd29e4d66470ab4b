package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads a run's JSON log with {@code kcat}. */
final class LogTopic {
    private LogTopic() {}

    static void requireKcat() throws InterruptedException {
        Product.require(Product.succeeds("kcat", "-V"), "kcat is not installed");
    }

    /**
     * Checks that the log holds what {@code events --json} prints for {@code run}, under the right keys and ids, once
     * its duplicates are dropped.
     */
    static void assertHoldsEventsOf(Path run, String kafka, String id) throws Exception {
        requireKcat();
        List<String> events =
                Product.rdmasim("events", run, "--json").expect(0).out().lines().toList();
        List<String> expected = new ArrayList<>();
        for (String event : events) {
            String node = event.replaceFirst(".*?\"node\":\"([^\"]*)\".*", "$1");
            expected.add(node + " {\"id\":" + expected.size() + "," + event.substring(1));
        }
        assertThat(read(kafka, id, "%k %s\\n").stream().distinct().toList())
                .isNotEmpty()
                .isEqualTo(expected);
    }

    /** Returns the log's records, each as {@code kcat -f} formats it. */
    static List<String> read(String kafka, String id, String format) throws Exception {
        return Product.command("kcat", "-b", kafka, "-t", "rdmasim.run." + id + ".log", "-C", "-e", "-q", "-f", format)
                .expect(0)
                .out()
                .lines()
                .toList();
    }
}
