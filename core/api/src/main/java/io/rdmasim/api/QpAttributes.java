package io.rdmasim.api;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Set;

/** ibv_qp_attr and its mask in one: setting an attribute adds it to the mask. Reading one that is not set is an error. */
public final class QpAttributes {
    private static final List<QpAttr> NOT_NUMBERS =
            List.of(QpAttr.STATE, QpAttr.CUR_STATE, QpAttr.AV, QpAttr.ALT_PATH, QpAttr.PATH_MIG_STATE);

    private final EnumMap<QpAttr, Object> values = new EnumMap<>(QpAttr.class);

    /** The path to migrate to, with the P_Key and the ACK timeout that go with it. */
    public record AlternatePath(AhAttributes address, int pkeyIndex, int timeout) {}

    /** Begins a change that moves a queue pair to this state. */
    public static QpAttributes to(QpState state) {
        return new QpAttributes().put(QpAttr.STATE, state);
    }

    /** The attributes that are set. */
    public Set<QpAttr> mask() {
        return Collections.unmodifiableSet(values.keySet());
    }

    /**
     * Sets an attribute that is a number.
     *
     * @throws IllegalArgumentException for one that has a method of its own
     */
    public QpAttributes set(QpAttr attribute, int value) {
        if (NOT_NUMBERS.contains(attribute)) {
            throw new IllegalArgumentException(attribute + " is not a number, and has a method of its own");
        }
        return put(attribute, value);
    }

    /**
     * Reads an attribute that is a number.
     *
     * @throws IllegalArgumentException if it is not set, or is no number
     */
    public int get(QpAttr attribute) {
        return read(attribute, Integer.class);
    }

    /** Reads STATE. */
    public QpState state() {
        return read(QpAttr.STATE, QpState.class);
    }

    /** CUR_STATE: the state that the caller takes the queue pair to be in. */
    public QpAttributes assumedState(QpState state) {
        return put(QpAttr.CUR_STATE, state);
    }

    /** Reads CUR_STATE. */
    public QpState assumedState() {
        return read(QpAttr.CUR_STATE, QpState.class);
    }

    /** Sets AV, the primary path. */
    public QpAttributes path(AhAttributes address) {
        return put(QpAttr.AV, address);
    }

    /** Reads AV. */
    public AhAttributes path() {
        return read(QpAttr.AV, AhAttributes.class);
    }

    /** Sets ALT_PATH. Only InfiniBand has alternate paths. */
    public QpAttributes alternatePath(AlternatePath path) {
        return put(QpAttr.ALT_PATH, path);
    }

    /** Reads ALT_PATH. */
    public AlternatePath alternatePath() {
        return read(QpAttr.ALT_PATH, AlternatePath.class);
    }

    /** Sets PATH_MIG_STATE. */
    public QpAttributes migration(MigrationState state) {
        return put(QpAttr.PATH_MIG_STATE, state);
    }

    /** Reads PATH_MIG_STATE. */
    public MigrationState migration() {
        return read(QpAttr.PATH_MIG_STATE, MigrationState.class);
    }

    private QpAttributes put(QpAttr attribute, Object value) {
        values.put(attribute, requireNonNull(value));
        return this;
    }

    private <T> T read(QpAttr attribute, Class<T> type) {
        Object value = values.get(attribute);
        if (!type.isInstance(value)) {
            throw new IllegalArgumentException(attribute + (value == null ? " is not set" : " is not a number"));
        }
        return type.cast(requireNonNull(value));
    }
}
