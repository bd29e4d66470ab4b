package io.rdmasim.formats.codec;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.proto.ClueRecord;
import io.rdmasim.proto.EventField;
import io.rdmasim.proto.EventKind;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.ObservationRecord;
import io.rdmasim.proto.SpellRecord;
import io.rdmasim.proto.TallyRecord;
import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EventType;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.Field;
import io.rdmasim.sim.event.Unit;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.wire.PortState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventCodecTest {
    private static final int NODES = 4;

    @Test
    void everyKindComesBackAsItWasWritten() throws IOException {
        List<Event> events =
                EventType.all().stream().map(type -> sample(type, -1)).toList();

        assertThat(events).map(Event::type).isEqualTo(EventType.all());
        assertThat(ObservationCodec.decode(ObservationCodec.encode(events, true), NODES))
                .isEqualTo(events);
    }

    @Test
    void everyKindHasFieldsOfDifferentNamesAndAFingerprintThatCoversEach() {
        assertThat(EventType.all()).allSatisfy(type -> {
            assertThat(type.fields()).map(Field::name).doesNotHaveDuplicates().doesNotContain("time", "node", "type");
            for (int index = 0; index < type.fields().size(); index++) {
                if (type.fields().get(index).labels().size() != 1) {
                    assertThat(type.fingerprint(sample(type, index))).isNotEqualTo(type.fingerprint(sample(type, -1)));
                }
            }
        });
    }

    @Test
    void fieldsAndLabelsAreMatchedByName() throws IOException {
        ObservationBatch batch =
                batch("port.state", List.of(labelled("state", "ACTIVE", "DOWN"), number("port")), 0, 7);

        assertThat(ObservationCodec.decode(batch, NODES))
                .containsExactly(new FabricEvent.PortStateChanged(0, 0, 7, PortState.ACTIVE));
    }

    @Test
    void whatARecordCannotHoldIsRefusedAndNeverReadAsZero() {
        assertRefused(batch("port.state", List.of(number("port")), 1), "port.state events lack the field state");
        assertRefused(
                batch("app.exit", List.of(number("app"), number("code")), 1, 1),
                "a field that this release does not know");
        assertRefused(batch("app.exits", List.of(number("app")), 1), "no event 'app.exits'");
        assertRefused(batch("app.exit", List.of(number("app"))), "one value for each field");
        assertRefused(batch("app.exit", List.of(number("app")), 1L << 40), "unknown value for app");
        assertRefused(batch("sm.state", List.of(labelled("state", "KING")), 0), "unknown value for state");
    }

    @Test
    void everyKindAndLabelOfModel5IsRead() throws IOException {
        List<String> kinds = Files.readAllLines(Path.of("src/test/resources/model5-kinds.txt"));

        assertThat(kinds.subList(1, kinds.size())).hasSize(94).allSatisfy(line -> {
            ObservationBatch batch = eachLabelOf(line.split("\t", -1));
            assertThat(ObservationCodec.decode(batch, NODES))
                    .hasSize(batch.getObservationsCount())
                    .allMatch(event -> ((Event) event)
                            .type()
                            .name()
                            .equals(batch.getKinds(0).getName()));
        });
    }

    @Test
    void aFaultOfModel5GetsItsEffectFromItsName() throws IOException {
        ObservationBatch batch =
                batch("fault.begin", List.of(number("fault"), labelled("do", "restart", "split")), 3, 1);

        assertThat(ObservationCodec.decode(batch, NODES))
                .containsExactly(new FaultEvent.Begin(0, 0, 3, "split", FaultEffect.CABLE_PULL));
    }

    @Test
    void theCluesAndSpellsOfModel5BecomeEvidence() throws IOException {
        TallyRecord stored = TallyRecord.newBuilder()
                .addClues(ClueRecord.newBuilder()
                        .setKind("QPN_COLLISION")
                        .setTime(5)
                        .setNode(2)
                        .addAllValues(List.of(11L, 17L, -3L, 10L)))
                .addClues(ClueRecord.newBuilder()
                        .setKind("ID_KEPT")
                        .setTime(9)
                        .setNode(1)
                        .addAllValues(List.of(0xffff_fffeL, 4L)))
                .addSpells(SpellRecord.newBuilder().setKind("CONFIGURED").setFrom(-1))
                .addSpells(
                        SpellRecord.newBuilder().setKind("LINK_LOST").setFrom(6).setUntil(6))
                .addSpells(SpellRecord.newBuilder().setKind("ROUTED").setFrom(7).setUntil(8))
                .build();

        Tally tally = TallyCodec.decode(stored, NODES);

        assertThat(tally.evidence())
                .containsExactly(
                        new EvidenceEvent.QpnCollision(5, 2, 11, 17, -3, CmState.DREQ_SENT),
                        new EvidenceEvent.IdKept(9, 1, -2, 4),
                        new EvidenceEvent.Configured(0, 0, -1),
                        new EvidenceEvent.LinkLost(6, 0),
                        new EvidenceEvent.Routed(8, 0, 7));
        assertThat(TallyCodec.decode(TallyCodec.encode(tally), NODES).evidence())
                .containsExactlyInAnyOrderElementsOf(tally.evidence());
    }

    /** An event whose numbers all differ. The field at {@code changed} gets another value. */
    private static Event sample(EventType type, int changed) {
        Object[] values = new Object[type.fields().size()];
        for (int index = 0; index < values.length; index++) {
            Field field = type.fields().get(index);
            int step = index == changed ? 1 : 0;
            long number = (field.unit() == Unit.UNSIGNED ? 0xf000_0000L : 100) + 2L * index + step;
            values[index] = field.isString()
                    ? "text " + number
                    : requireNonNullElse(field.fromNumber(number), field.fromNumber(step));
        }
        return type.create(42, NODES - 1, values);
    }

    /** A batch of one kind, with as many events as it takes to use each label. */
    private static ObservationBatch eachLabelOf(String[] words) {
        List<EventField> fields = Stream.of(words)
                .skip(2)
                .map(word -> word.split("[=,]", -1))
                .map(parts -> labelled(parts[0], Arrays.copyOfRange(parts, 1, parts.length)))
                .toList();
        ObservationBatch.Builder batch = ObservationBatch.newBuilder()
                .addKinds(EventKind.newBuilder()
                        .setName(words[0])
                        .setDetail(words[1].equals("detail"))
                        .addAllFields(fields));
        int mostLabels =
                fields.stream().mapToInt(EventField::getLabelsCount).max().orElse(0);
        for (int label = 0; label < Math.max(1, mostLabels); label++) {
            ObservationRecord.Builder event = batch.addObservationsBuilder();
            for (EventField field : fields) {
                event.addValues(field.getLabelsCount() == 0 ? 1 : label % field.getLabelsCount());
            }
        }
        return batch.build();
    }

    private static void assertRefused(ObservationBatch batch, String message) {
        assertThatThrownBy(() -> ObservationCodec.decode(batch, NODES))
                .isInstanceOf(InvalidProtocolBufferException.class)
                .hasMessageContaining(message);
    }

    private static ObservationBatch batch(String name, List<EventField> fields, long... values) {
        return ObservationBatch.newBuilder()
                .addKinds(EventKind.newBuilder().setName(name).addAllFields(fields))
                .addObservations(ObservationRecord.newBuilder()
                        .addAllValues(LongStream.of(values).boxed().toList()))
                .build();
    }

    private static EventField number(String name) {
        return labelled(name);
    }

    private static EventField labelled(String name, String... labels) {
        return EventField.newBuilder()
                .setName(name)
                .addAllLabels(List.of(labels))
                .build();
    }
}
