package io.rdmasim.api;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** ibv_qp_attr and its mask in one: setting an attribute adds it to the mask. Reading one that is not set is an error. */
@SuppressWarnings("EnumOrdinal") // The private array is indexed by ordinal.
public final class QpAttributes {
    private static final int ATTRIBUTES = QpAttr.values().length;

    private final EnumSet<QpAttr> mask = EnumSet.noneOf(QpAttr.class);
    private final int[] numbers = new int[ATTRIBUTES];
    private @Nullable QpState state;
    private @Nullable QpState assumedState;
    private @Nullable AhAttributes path;
    private @Nullable AlternatePath alternatePath;
    private @Nullable MigrationState migration;

    /** The path to migrate to, with the P_Key and the ACK timeout that go with it. */
    public record AlternatePath(AhAttributes address, int pkeyIndex, int timeout) {}

    /** Begins a change that moves a queue pair to this state. */
    public static QpAttributes to(QpState state) {
        QpAttributes change = new QpAttributes();
        change.state = change.masked(QpAttr.STATE, state);
        return change;
    }

    /** The attributes that are set. */
    public Set<QpAttr> mask() {
        return Collections.unmodifiableSet(mask);
    }

    /**
     * Sets an attribute that is a number.
     *
     * @throws IllegalArgumentException for one that has a method of its own
     */
    public QpAttributes set(QpAttr attribute, int value) {
        if (!isNumber(attribute)) {
            throw new IllegalArgumentException(attribute + " is not a number, and has a method of its own");
        }
        mask.add(attribute);
        numbers[attribute.ordinal()] = value;
        return this;
    }

    /**
     * Reads an attribute that is a number.
     *
     * @throws IllegalArgumentException if it is not set, or is no number
     */
    public int get(QpAttr attribute) {
        if (!mask.contains(attribute) || !isNumber(attribute)) {
            throw new IllegalArgumentException(
                    attribute + (mask.contains(attribute) ? " is not a number" : " is not set"));
        }
        return numbers[attribute.ordinal()];
    }

    /** Reads STATE. */
    public QpState state() {
        return read(QpAttr.STATE, state);
    }

    /** CUR_STATE: the state that the caller takes the queue pair to be in. */
    public QpAttributes assumedState(QpState state) {
        assumedState = masked(QpAttr.CUR_STATE, state);
        return this;
    }

    /** Reads CUR_STATE. */
    public QpState assumedState() {
        return read(QpAttr.CUR_STATE, assumedState);
    }

    /** Sets AV, the primary path. */
    public QpAttributes path(AhAttributes address) {
        path = masked(QpAttr.AV, address);
        return this;
    }

    /** Reads AV. */
    public AhAttributes path() {
        return read(QpAttr.AV, path);
    }

    /** Sets ALT_PATH. Only InfiniBand has alternate paths. */
    public QpAttributes alternatePath(AlternatePath path) {
        alternatePath = masked(QpAttr.ALT_PATH, path);
        return this;
    }

    /** Reads ALT_PATH. */
    public AlternatePath alternatePath() {
        return read(QpAttr.ALT_PATH, alternatePath);
    }

    /** Sets PATH_MIG_STATE. */
    public QpAttributes migration(MigrationState state) {
        migration = masked(QpAttr.PATH_MIG_STATE, state);
        return this;
    }

    /** Reads PATH_MIG_STATE. */
    public MigrationState migration() {
        return read(QpAttr.PATH_MIG_STATE, migration);
    }

    private <T> T masked(QpAttr attribute, T value) {
        requireNonNull(value);
        mask.add(attribute);
        return value;
    }

    private static <T> T read(QpAttr attribute, @Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException(attribute + " is not set");
        }
        return value;
    }

    private static boolean isNumber(QpAttr attribute) {
        return switch (attribute) {
            case STATE, CUR_STATE, AV, ALT_PATH, PATH_MIG_STATE -> false;
            default -> true;
        };
    }
}
