package io.rdmasim.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.MessageLite;
import io.rdmasim.proto.Amendment;
import io.rdmasim.proto.Assignment;
import io.rdmasim.proto.LiveCommand;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.proto.RunSpec;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.proto.TallyRecord;
import io.rdmasim.runtime.recorded.RunDefinition;
import io.rdmasim.runtime.rounds.Parties;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * The protobuf message that a record holds. A record's headers name it for outside tools. rdmasim itself reads no header,
 * because exports and the topics of release 0.1.0 have none.
 */
enum RecordType {
    ROUND(RoundMessage.class),
    COMMAND(LiveCommand.class),
    OBSERVATIONS(ObservationBatch.class),
    SPEC(RunSpec.class),
    AMENDMENT(Amendment.class),
    RESULT(TallyRecord.class),
    NOTE(StatusNote.class),
    /** This message is the key of its record. Every other is the value. */
    ASSIGNMENT(Assignment.class);

    private final String fullName;

    RecordType(Class<? extends MessageLite> message) {
        fullName = "rdmasim." + message.getSimpleName();
    }

    /** Tells the type from a record's place and key, as the readers do. */
    static RecordType of(Partition partition, RecordKey key) {
        if (partition.equals(Partition.STATUS)) {
            return NOTE;
        }
        return switch (partition.topic()) {
            case PACKETS -> key.getSource() == Parties.REMOTE ? COMMAND : ROUND;
            case EVENTS -> OBSERVATIONS;
            case CONTROL ->
                key.getSource() == Parties.RUNNER
                        ? SPEC
                        : key.getDestination() == Parties.AMENDMENTS ? AMENDMENT : RESULT;
        };
    }

    List<Header> headers() {
        return List.of(header("type", fullName), header("version", Integer.toString(RunDefinition.FORMAT)));
    }

    private static Header header(String name, String value) {
        return new RecordHeader(name, value.getBytes(UTF_8));
    }
}
