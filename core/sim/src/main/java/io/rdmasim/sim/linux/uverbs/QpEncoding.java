package io.rdmasim.sim.linux.uverbs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.MigrationState;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpState;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.wire.Mtu;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A queue pair's attributes in the layouts of ib_user_verbs.h. Every method works at the position of a little-endian
 * buffer.
 */
public final class QpEncoding {
    /** The size of ib_uverbs_qp_attr. */
    public static final int QP_ATTR_BYTES = 144;

    // Each of these lists is in the order of its C enum. For attributes that is the order of the mask's bits.
    private static final List<QpAttr> ATTRIBUTES = List.of(QpAttr.values());
    private static final List<QpState> STATES = List.of(QpState.values());
    private static final List<MigrationState> MIGRATIONS = List.of(MigrationState.values());

    // All three layouts have these runs of fields.
    private static final List<QpAttr> WORDS =
            List.of(QpAttr.QKEY, QpAttr.RQ_PSN, QpAttr.SQ_PSN, QpAttr.DEST_QPN, QpAttr.ACCESS_FLAGS);
    private static final List<QpAttr> BYTES = List.of(
            QpAttr.MAX_QP_RD_ATOMIC,
            QpAttr.MAX_DEST_RD_ATOMIC,
            QpAttr.MIN_RNR_TIMER,
            QpAttr.PORT,
            QpAttr.TIMEOUT,
            QpAttr.RETRY_CNT,
            QpAttr.RNR_RETRY);

    private static final AhAttributes NO_PATH = AhAttributes.local(0, 0);
    private static final int CAPACITY_BYTES = 20;
    private static final int LARGEST_MTU_CODE = 5;

    private QpEncoding() {}

    /** Writes an ib_uverbs_qp_attr with its mask, which is the answer to ucma's INIT_QP_ATTR. */
    public static void putQpAttr(ByteBuffer out, QpAttributes attributes) {
        Set<QpAttr> mask = attributes.mask();
        out.putInt(mask.stream().mapToInt(each -> 1 << ATTRIBUTES.indexOf(each)).sum());
        out.putInt(mask.contains(QpAttr.STATE) ? STATES.indexOf(attributes.state()) : 0);
        out.putInt(mask.contains(QpAttr.CUR_STATE) ? STATES.indexOf(attributes.assumedState()) : 0);
        out.putInt(Mtu.code(number(attributes, QpAttr.PATH_MTU))).putInt(migration(attributes));
        WORDS.forEach(each -> out.putInt(number(attributes, each)));
        AhEncoding.putAhAttr(out, path(attributes));
        AhEncoding.putAhAttr(out, alternate(attributes).address());
        out.put(new byte[CAPACITY_BYTES]);
        putPkeyIndexes(out, attributes);
        out.put((byte) number(attributes, QpAttr.EN_SQD_ASYNC_NOTIFY)).put((byte) 0);
        putBytes(out, attributes);
        out.put(new byte[5]);
    }

    /** Writes an ib_uverbs_query_qp_resp. */
    static void putQueryResponse(
            ByteBuffer out, QpAttributes attributes, QpCapacity capacity, boolean draining, boolean signalsAll) {
        AhEncoding.putQpDest(out, path(attributes));
        AhEncoding.putQpDest(out, alternate(attributes).address());
        putCapacity(out, capacity);
        WORDS.forEach(each -> out.putInt(number(attributes, each)));
        putPkeyIndexes(out, attributes);
        byte state = (byte) STATES.indexOf(attributes.state());
        out.put(state).put(state).put((byte) Mtu.code(number(attributes, QpAttr.PATH_MTU)));
        out.put((byte) migration(attributes)).put((byte) (draining ? 1 : 0));
        putBytes(out, attributes);
        out.put((byte) (signalsAll ? 1 : 0));
    }

    static void putCapacity(ByteBuffer out, QpCapacity capacity) {
        out.putInt(capacity.maxSend()).putInt(capacity.maxRecv());
        out.putInt(capacity.maxSendSge()).putInt(capacity.maxRecvSge()).putInt(capacity.maxInlineData());
    }

    static QpCapacity getCapacity(ByteBuffer in) {
        return new QpCapacity(in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt());
    }

    /** Reads an ib_uverbs_modify_qp, except its handle. Fields that the mask does not name may hold anything. */
    static QpAttributes getModify(ByteBuffer in) {
        AhAttributes path = AhEncoding.getQpDest(in);
        AhAttributes alternate = AhEncoding.getQpDest(in);
        AhEncoding.skip(in, Integer.BYTES);
        int mask = in.getInt();
        if (mask >>> ATTRIBUTES.size() != 0) {
            throw new RdmaException(Errno.EOPNOTSUPP, "the mask names an attribute that the adapter does not have");
        }
        Map<QpAttr, Integer> numbers = new EnumMap<>(QpAttr.class);
        WORDS.forEach(each -> numbers.put(each, in.getInt()));
        numbers.put(QpAttr.PKEY_INDEX, (int) in.getChar());
        int alternatePkeyIndex = in.getChar();
        Stream.concat(
                        Stream.of(
                                QpAttr.STATE,
                                QpAttr.CUR_STATE,
                                QpAttr.PATH_MTU,
                                QpAttr.PATH_MIG_STATE,
                                QpAttr.EN_SQD_ASYNC_NOTIFY),
                        BYTES.stream())
                .forEachOrdered(each -> numbers.put(each, AhEncoding.getByte(in)));
        int alternatePort = AhEncoding.getByte(in);
        int alternateTimeout = AhEncoding.getByte(in);

        QpAttributes change = has(mask, QpAttr.STATE)
                ? QpAttributes.to(named(STATES, requireNonNull(numbers.get(QpAttr.STATE))))
                : new QpAttributes();
        for (QpAttr attribute : ATTRIBUTES) {
            if (attribute == QpAttr.STATE || !has(mask, attribute)) {
                continue;
            }
            int number = numbers.getOrDefault(attribute, 0);
            switch (attribute) {
                case CUR_STATE -> change.assumedState(named(STATES, number));
                case PATH_MIG_STATE -> change.migration(named(MIGRATIONS, number));
                case PATH_MTU -> change.set(attribute, number > LARGEST_MTU_CODE ? 0 : Mtu.bytes(number));
                case AV -> change.path(path);
                case ALT_PATH -> {
                    if (alternatePort != alternate.port()) {
                        throw new RdmaException(
                                Errno.EINVAL, "the alternate path starts at another port than alt_port_num");
                    }
                    change.alternatePath(
                            new QpAttributes.AlternatePath(alternate, alternatePkeyIndex, alternateTimeout));
                }
                default -> change.set(attribute, number);
            }
        }
        return change;
    }

    private static boolean has(int mask, QpAttr attribute) {
        return (mask & (1 << ATTRIBUTES.indexOf(attribute))) != 0;
    }

    private static <T> T named(List<T> values, int number) {
        if (number >= values.size()) {
            throw new RdmaException(Errno.EINVAL, "there is no state " + number);
        }
        return values.get(number);
    }

    private static void putPkeyIndexes(ByteBuffer out, QpAttributes attributes) {
        out.putShort((short) number(attributes, QpAttr.PKEY_INDEX));
        out.putShort((short) alternate(attributes).pkeyIndex());
    }

    private static void putBytes(ByteBuffer out, QpAttributes attributes) {
        BYTES.forEach(each -> out.put((byte) number(attributes, each)));
        QpAttributes.AlternatePath alternate = alternate(attributes);
        out.put((byte) alternate.address().port()).put((byte) alternate.timeout());
    }

    private static int number(QpAttributes attributes, QpAttr attribute) {
        return attributes.mask().contains(attribute) ? attributes.get(attribute) : 0;
    }

    private static int migration(QpAttributes attributes) {
        return attributes.mask().contains(QpAttr.PATH_MIG_STATE) ? MIGRATIONS.indexOf(attributes.migration()) : 0;
    }

    private static AhAttributes path(QpAttributes attributes) {
        return attributes.mask().contains(QpAttr.AV) ? attributes.path() : NO_PATH;
    }

    private static QpAttributes.AlternatePath alternate(QpAttributes attributes) {
        return attributes.mask().contains(QpAttr.ALT_PATH)
                ? attributes.alternatePath()
                : new QpAttributes.AlternatePath(NO_PATH, 0, 0);
    }
}
