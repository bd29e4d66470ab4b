package io.rdmasim.runtime.rounds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.rdmasim.proto.RecordKey;
import org.junit.jupiter.api.Test;

class ReassemblerTest {
    private final Reassembler reassembler = new Reassembler("inbox");

    private String add(int source, long sequence, boolean moreParts, String text) {
        ByteString message = reassembler.add(
                RecordKey.newBuilder()
                        .setSource(source)
                        .setSequence(sequence)
                        .setMoreParts(moreParts)
                        .build(),
                ByteString.copyFromUtf8(text));
        return message == null ? null : message.toStringUtf8();
    }

    @Test
    void partsAreJoinedWhileOtherSourcesAndRepeatsComeBetween() {
        assertThat(add(1, 0, true, "fir")).isNull();
        assertThat(add(2, 0, false, "other")).isEqualTo("other");
        assertThat(add(1, 0, true, "fir")).isNull();
        assertThat(add(1, 1, false, "st")).isEqualTo("first");
        assertThat(add(1, 1, false, "st")).isNull();
        assertThat(add(1, 2, false, "second")).isEqualTo("second");
    }

    @Test
    void aGapNamesTheMissingRecord() {
        assertThat(add(1, 0, false, "a")).isEqualTo("a");
        assertThatThrownBy(() -> add(1, 2, false, "c"))
                .isInstanceOf(DamagedLogException.class)
                .hasMessageContaining("inbox lacks record 1 from shard 1");
    }

    @Test
    void aSecondVersionOfARecordIsRefused() {
        Reassembler reader = new Reassembler("inbox");
        RecordKey first = RecordKey.newBuilder().setSource(2).build();
        assertThat(reader.add(first, ByteString.copyFromUtf8("a"))).isNotNull();
        assertThatThrownBy(() -> reader.add(first, ByteString.copyFromUtf8("b")))
                .hasMessageContaining("two versions of record 0 from shard 2");
    }
}
