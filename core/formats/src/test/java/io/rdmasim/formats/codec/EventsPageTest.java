package io.rdmasim.formats.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.EventType;
import io.rdmasim.sim.event.Field;
import io.rdmasim.sim.event.Recorded;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps the tables of docs/events.md equal to the records. With {@code -Dpin=1} it writes them anew. */
class EventsPageTest {
    private static final Path PAGE = Path.of("../../docs/events.md");
    private static final String MARK = "<!-- EventsPageTest writes the rest of this page. -->\n";

    @Test
    void theTablesAreThoseOfTheRecords() throws IOException {
        String page = Files.readString(PAGE);
        String expected = page.substring(0, page.indexOf(MARK))
                + MARK
                + table("In every run", Recorded.ALWAYS)
                + table("On traced hosts", Recorded.WHEN_TRACED)
                + table("Only in a run's totals", Recorded.IN_TOTALS);
        if (System.getProperty("pin") != null) {
            Files.writeString(PAGE, expected);
        }
        assertThat(Files.readString(PAGE))
                .as("docs/events.md is stale; run this test with -Dpin=1")
                .isEqualTo(expected);
    }

    private static String table(String heading, Recorded recorded) {
        return "\n## " + heading + "\n\n| Type | Fields | Meaning |\n|---|---|---|\n"
                + EventType.all().stream()
                        .filter(type -> type.recorded() == recorded)
                        .map(type -> "| `" + type.name() + "` | " + fields(type) + " | " + type.meaning() + " |\n")
                        .collect(Collectors.joining());
    }

    private static String fields(EventType type) {
        return type.fields().stream()
                .filter(Field::isListed)
                .map(field -> "`" + field.printedName() + "`")
                .collect(Collectors.joining(", "));
    }
}
