package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.observe.Recorder;
import java.util.Locale;

/** ib_cm's tracepoints, with the kernel's names and fields. A message that is resent on a timer leaves none. */
@SuppressWarnings("EnumOrdinal") // Indexes into the events' labels.
enum IcmTrace {
    SEND_REQ(Shape.ID),
    SEND_REP(Shape.ID),
    SEND_DUP_REQ(Shape.ID),
    SEND_DUP_REP(Shape.ID),
    SEND_RTU(Shape.ID),
    SEND_DREQ(Shape.ID),
    SEND_DREP(Shape.ID),
    SEND_SIDR_REQ(Shape.ID),
    SEND_SIDR_REP(Shape.ID),
    DREQ_SKIPPED(Shape.ID),
    SEND_CM_RTU_ERR(Shape.ID),
    ESTABLISH_ERR(Shape.ID),
    NO_LISTENER_ERR(Shape.ID),
    SEND_DREP_ERR(Shape.ID),
    DREQ_UNKNOWN_ERR(Shape.ID),
    SEND_UNKNOWN_REJ_ERR(Shape.ID),
    REJ_UNKNOWN_ERR(Shape.ID),
    MRA_UNKNOWN_ERR(Shape.ID),
    QP_INIT_ERR(Shape.ID),
    QP_RTR_ERR(Shape.ID),
    QP_RTS_ERR(Shape.ID),
    SEND_REJ_TIMEOUT("icm_send_rej", Shape.LOCAL, Shape.REMOTE, Shape.STATE, Field.constant("reason", "REJ_TIMEOUT")),
    SEND_REJ_CONSUMER(
            "icm_send_rej", Shape.LOCAL, Shape.REMOTE, Shape.STATE, Field.constant("reason", "REJ_CONSUMER_DEFINED")),
    ISSUE_REJ(Shape.LOCAL, Shape.REMOTE),
    ISSUE_DREP(Shape.LOCAL, Shape.REMOTE),
    STALECONN_ERR(Shape.LOCAL, Shape.REMOTE),
    NO_PRIV_ERR(Shape.LOCAL, Shape.REMOTE),
    REMOTE_NO_PRIV_ERR(Shape.REMOTE),
    INSERT_FAILED_ERR(Shape.REMOTE),
    SEND_REP_ERR(Shape.LOCAL, Shape.STATE),
    REP_UNKNOWN_ERR(Shape.LOCAL, Shape.REMOTE, Shape.STATE),
    MAD_SEND_ERR(Shape.STATE, Field.constant("completion status", "RESP_TIMEOUT_ERR"));

    private static final class Shape {
        static final Field LOCAL = Field.number("local_id");
        static final Field REMOTE = Field.number("remote_id");
        static final Field STATE = Field.choice("state", CmState.values());

        /** No alternate path is ever loaded. */
        static final Field[] ID = {LOCAL, REMOTE, STATE, Field.constant("lap_state", "LAP_UNINIT")};
    }

    @SuppressWarnings("ImmutableEnumChecker") // An event type never changes.
    private final EventType type;

    IcmTrace(Field... fields) {
        type = EventType.detail("icm_" + name().toLowerCase(Locale.ROOT), fields);
    }

    IcmTrace(String name, Field... fields) {
        type = EventType.detail(name, fields);
    }

    /** Each tracepoint prints those of these that it has a field for. */
    void emit(Recorder recorder, int localId, int remoteId, CmState state) {
        long[] values = new long[3];
        for (int i = 0; i < Math.min(values.length, type.fields().size()); i++) {
            Field field = type.fields().get(i);
            values[i] = Integer.toUnsignedLong(
                    field.equals(Shape.LOCAL)
                            ? localId
                            : field.equals(Shape.REMOTE) ? remoteId : field.equals(Shape.STATE) ? state.ordinal() : 0);
        }
        recorder.emit(type, values[0], values[1], values[2]);
    }
}
