package io.rdmasim.sim.host.verbs;

import static io.rdmasim.api.QpAttr.ACCESS_FLAGS;
import static io.rdmasim.api.QpAttr.ALT_PATH;
import static io.rdmasim.api.QpAttr.AV;
import static io.rdmasim.api.QpAttr.CUR_STATE;
import static io.rdmasim.api.QpAttr.DEST_QPN;
import static io.rdmasim.api.QpAttr.EN_SQD_ASYNC_NOTIFY;
import static io.rdmasim.api.QpAttr.MAX_DEST_RD_ATOMIC;
import static io.rdmasim.api.QpAttr.MAX_QP_RD_ATOMIC;
import static io.rdmasim.api.QpAttr.MIN_RNR_TIMER;
import static io.rdmasim.api.QpAttr.PATH_MIG_STATE;
import static io.rdmasim.api.QpAttr.PATH_MTU;
import static io.rdmasim.api.QpAttr.PKEY_INDEX;
import static io.rdmasim.api.QpAttr.PORT;
import static io.rdmasim.api.QpAttr.QKEY;
import static io.rdmasim.api.QpAttr.RETRY_CNT;
import static io.rdmasim.api.QpAttr.RNR_RETRY;
import static io.rdmasim.api.QpAttr.RQ_PSN;
import static io.rdmasim.api.QpAttr.SQ_PSN;
import static io.rdmasim.api.QpAttr.TIMEOUT;
import static io.rdmasim.sim.host.verbs.Misuse.checked;
import static io.rdmasim.sim.host.verbs.Misuse.require;

import io.rdmasim.api.Access;
import io.rdmasim.api.DeviceAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.Mtu;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Qpn;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which state changes ibv_modify_qp allows, with which attributes and values. */
final class QpTransitions {
    /** A transition's attributes, for all QP types at once. Each type ignores those that it does not have. */
    private record Rule(QpState from, QpState to, List<QpAttr> required, EnumSet<QpAttr> allowed) {
        Rule(QpState from, QpState to, List<QpAttr> required, List<QpAttr> optional) {
            this(from, to, required, EnumSet.noneOf(QpAttr.class));
            allowed.addAll(required);
            allowed.addAll(optional);
        }
    }

    private static final List<QpAttr> NONE = List.of();
    private static final List<QpAttr> RELIABLE =
            List.of(TIMEOUT, RETRY_CNT, RNR_RETRY, MIN_RNR_TIMER, MAX_QP_RD_ATOMIC, MAX_DEST_RD_ATOMIC);
    private static final List<QpAttr> CONNECTED =
            List.of(ACCESS_FLAGS, AV, PATH_MTU, DEST_QPN, RQ_PSN, ALT_PATH, PATH_MIG_STATE);
    private static final List<QpAttr> BINDING = List.of(PKEY_INDEX, PORT, ACCESS_FLAGS, QKEY);
    private static final List<QpAttr> RUNNING =
            List.of(CUR_STATE, ACCESS_FLAGS, MIN_RNR_TIMER, ALT_PATH, PATH_MIG_STATE, QKEY);
    private static final List<QpAttr> DRAINED = Stream.concat(
                    RELIABLE.stream(), Stream.of(PORT, AV, ALT_PATH, PATH_MIG_STATE, ACCESS_FLAGS, PKEY_INDEX, QKEY))
            .toList();
    private static final List<Rule> RULES = List.of(
            new Rule(QpState.RESET, QpState.INIT, BINDING, NONE),
            new Rule(QpState.INIT, QpState.INIT, NONE, BINDING),
            new Rule(
                    QpState.INIT,
                    QpState.RTR,
                    List.of(AV, PATH_MTU, DEST_QPN, RQ_PSN, MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER),
                    List.of(ALT_PATH, ACCESS_FLAGS, PKEY_INDEX, QKEY)),
            new Rule(
                    QpState.RTR,
                    QpState.RTS,
                    List.of(TIMEOUT, RETRY_CNT, RNR_RETRY, SQ_PSN, MAX_QP_RD_ATOMIC),
                    RUNNING),
            new Rule(QpState.RTS, QpState.RTS, NONE, RUNNING),
            new Rule(QpState.RTS, QpState.SQD, NONE, List.of(EN_SQD_ASYNC_NOTIFY)),
            new Rule(QpState.SQD, QpState.RTS, NONE, RUNNING),
            new Rule(QpState.SQD, QpState.SQD, NONE, DRAINED),
            new Rule(QpState.SQE, QpState.RTS, NONE, List.of(CUR_STATE, ACCESS_FLAGS, QKEY)));

    private QpTransitions() {}

    static void check(QpType type, QpState from, QpState to, Set<QpAttr> given) {
        if (given.isEmpty()) {
            return;
        }
        Rule rule = find(from, to);
        for (QpAttr attribute : rule.required) {
            if (has(type, attribute) && !given.contains(attribute)) {
                throw new RdmaException(Errno.EINVAL, from + " to " + to + " needs " + attribute);
            }
        }
        for (QpAttr attribute : given) {
            boolean listed = rule.allowed.contains(attribute);
            // Only an RC QP can change its port in SQD, and Linux treats any new path as a change of port.
            boolean fixed = (attribute == PORT || attribute == AV) && from == QpState.SQD && type != QpType.RC;
            if (attribute != QpAttr.STATE && (!listed || fixed || !has(type, attribute))) {
                throw new RdmaException(
                        Errno.EINVAL, from + " to " + to + " does not take " + attribute + " on " + type);
            }
        }
    }

    /** Checks the values of a change, except its paths, which {@link QpPaths} checks. */
    static void checkValues(Qp qp, QpAttributes change) {
        DeviceAttributes limits = qp.adapter().attributes();
        Port port = qp.adapter().defaultPort().port();
        for (QpAttr attribute : change.mask()) {
            switch (attribute) {
                case CUR_STATE -> require(change.assumedState() == qp.state(), "the queue pair is in " + qp.state());
                case PORT -> checkRange(change, attribute, 1, limits.portCount());
                case PKEY_INDEX -> checkRange(change, attribute, 0, port.pkeyTableLength() - 1);
                case PATH_MTU -> {
                    require(Mtu.isValid(change.get(PATH_MTU)), "PATH_MTU must be a power of two from 256 to 4096");
                    require(
                            change.get(PATH_MTU) <= port.mtu() || !qp.adapter().has(Quirk.CHECKS_PATH_MTU),
                            "PATH_MTU is above the port's MTU");
                }
                case ACCESS_FLAGS ->
                    checkRange(change, attribute, 0, Pd.REMOTE_ACCESS | Access.LOCAL_WRITE | Access.MW_BIND);
                case TIMEOUT, MIN_RNR_TIMER -> checkRange(change, attribute, 0, 31);
                case RETRY_CNT, RNR_RETRY -> checkRange(change, attribute, 0, 7);
                case MAX_QP_RD_ATOMIC, MAX_DEST_RD_ATOMIC -> checkRange(change, attribute, 0, limits.maxRdAtomic());
                case DEST_QPN -> checkRange(change, attribute, 0, Qpn.MAX);
                default -> {}
            }
        }
    }

    /** Returns the value that the QP stores for a valid attribute, after masking or rounding. */
    static int granted(Adapter adapter, QpAttr attribute, int value) {
        return switch (attribute) {
            case RQ_PSN, SQ_PSN -> value & Psn.MASK;
            case MAX_QP_RD_ATOMIC, MAX_DEST_RD_ATOMIC ->
                adapter.has(Quirk.SOFTWARE_RINGS) && value > 1 ? 2 * Integer.highestOneBit(value - 1) : value;
            default -> value;
        };
    }

    private static boolean has(QpType type, QpAttr attribute) {
        return switch (type) {
            case RC -> attribute != QKEY;
            case UC -> attribute != QKEY && !RELIABLE.contains(attribute);
            case UD -> !RELIABLE.contains(attribute) && !CONNECTED.contains(attribute);
        };
    }

    private static Rule find(QpState from, QpState to) {
        if (to == QpState.RESET || (to == QpState.ERR && from != QpState.RESET)) {
            return new Rule(from, to, NONE, NONE);
        }
        for (Rule rule : RULES) {
            if (rule.from == from && rule.to == to) {
                return rule;
            }
        }
        throw new RdmaException(Errno.EINVAL, "a queue pair cannot go from " + from + " to " + to);
    }

    private static void checkRange(QpAttributes change, QpAttr attribute, int least, int most) {
        checked(attribute.name(), change.get(attribute), least, most);
    }
}
