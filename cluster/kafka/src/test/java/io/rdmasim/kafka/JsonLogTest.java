package io.rdmasim.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.EventType;
import io.rdmasim.sim.event.Field;
import org.junit.jupiter.api.Test;

class JsonLogTest {
    @Test
    void noEventHasAFieldThatWouldReplaceTheRecordsId() {
        assertThat(EventType.all())
                .filteredOn(EventType::isNotable)
                .isNotEmpty()
                .allSatisfy(type -> assertThat(type.fields())
                        .as(type.name())
                        .extracting(Field::printedName)
                        .doesNotContain(JsonLog.ID));
    }
}
