package io.rdmasim.sim.host.verbs;

import static io.rdmasim.api.QpAttr.ACCESS_FLAGS;
import static io.rdmasim.api.QpAttr.AV;
import static io.rdmasim.api.QpAttr.CUR_STATE;
import static io.rdmasim.api.QpAttr.DEST_QPN;
import static io.rdmasim.api.QpAttr.EN_SQD_ASYNC_NOTIFY;
import static io.rdmasim.api.QpAttr.MAX_DEST_RD_ATOMIC;
import static io.rdmasim.api.QpAttr.MAX_QP_RD_ATOMIC;
import static io.rdmasim.api.QpAttr.MIN_RNR_TIMER;
import static io.rdmasim.api.QpAttr.PATH_MTU;
import static io.rdmasim.api.QpAttr.PKEY_INDEX;
import static io.rdmasim.api.QpAttr.PORT;
import static io.rdmasim.api.QpAttr.QKEY;
import static io.rdmasim.api.QpAttr.RETRY_CNT;
import static io.rdmasim.api.QpAttr.RNR_RETRY;
import static io.rdmasim.api.QpAttr.RQ_PSN;
import static io.rdmasim.api.QpAttr.SQ_PSN;
import static io.rdmasim.api.QpAttr.TIMEOUT;

import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mtu;
import io.rdmasim.sim.wire.Qpn;
import java.util.List;
import java.util.Set;

/** Which state changes ibv_modify_qp allows, with which attributes. There are no alternate paths. */
final class QpTransitions {
    private record Rule(QpType type, QpState from, QpState to, List<QpAttr> required, List<QpAttr> optional) {}

    private static final List<QpAttr> NONE = List.of();
    private static final List<QpAttr> RC_RUNNING = List.of(CUR_STATE, ACCESS_FLAGS, MIN_RNR_TIMER);
    private static final List<QpAttr> UD_RUNNING = List.of(CUR_STATE, QKEY);

    private static final List<Rule> RULES = List.of(
            rc(QpState.RESET, QpState.INIT, List.of(PKEY_INDEX, PORT, ACCESS_FLAGS), NONE),
            rc(
                    QpState.INIT,
                    QpState.RTR,
                    List.of(AV, PATH_MTU, DEST_QPN, RQ_PSN, MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER),
                    List.of(ACCESS_FLAGS, PKEY_INDEX)),
            rc(QpState.RTR, QpState.RTS, List.of(TIMEOUT, RETRY_CNT, RNR_RETRY, SQ_PSN, MAX_QP_RD_ATOMIC), RC_RUNNING),
            rc(QpState.INIT, QpState.INIT, NONE, List.of(PKEY_INDEX, PORT, ACCESS_FLAGS)),
            rc(QpState.RTS, QpState.RTS, NONE, RC_RUNNING),
            rc(QpState.RTS, QpState.SQD, NONE, List.of(EN_SQD_ASYNC_NOTIFY)),
            rc(QpState.SQD, QpState.RTS, NONE, RC_RUNNING),
            rc(
                    QpState.SQD,
                    QpState.SQD,
                    NONE,
                    List.of(
                            PORT,
                            AV,
                            TIMEOUT,
                            RETRY_CNT,
                            RNR_RETRY,
                            MAX_QP_RD_ATOMIC,
                            MAX_DEST_RD_ATOMIC,
                            ACCESS_FLAGS,
                            PKEY_INDEX,
                            MIN_RNR_TIMER)),
            ud(QpState.RESET, QpState.INIT, List.of(PKEY_INDEX, PORT, QKEY), NONE),
            ud(QpState.INIT, QpState.RTR, NONE, List.of(PKEY_INDEX, QKEY)),
            ud(QpState.RTR, QpState.RTS, List.of(SQ_PSN), UD_RUNNING),
            ud(QpState.INIT, QpState.INIT, NONE, List.of(PKEY_INDEX, PORT, QKEY)),
            ud(QpState.RTS, QpState.RTS, NONE, UD_RUNNING),
            ud(QpState.RTS, QpState.SQD, NONE, List.of(EN_SQD_ASYNC_NOTIFY)),
            ud(QpState.SQD, QpState.RTS, NONE, UD_RUNNING),
            ud(QpState.SQD, QpState.SQD, NONE, List.of(PKEY_INDEX, QKEY)),
            ud(QpState.SQE, QpState.RTS, NONE, UD_RUNNING));

    private QpTransitions() {}

    static void check(QpType type, QpState from, QpState to, Set<QpAttr> given) {
        Rule rule = find(type, from, to);
        for (QpAttr attribute : rule.required) {
            if (!given.contains(attribute)) {
                throw new RdmaException(Errno.EINVAL, from + " to " + to + " needs " + attribute);
            }
        }
        for (QpAttr attribute : given) {
            if (!rule.required.contains(attribute) && !rule.optional.contains(attribute)) {
                throw new RdmaException(Errno.EINVAL, from + " to " + to + " does not take " + attribute);
            }
        }
    }

    static void checkValue(Adapter adapter, QpAttr attribute, int value) {
        boolean valid = switch (attribute) {
            case PORT -> adapter.hasPort(value);
            case PKEY_INDEX -> value == 0;
            case PATH_MTU ->
                Mtu.isValid(value) && value <= adapter.defaultPort().mtu();
            case AV -> value > Lid.NONE && value <= Lid.MAX_UNICAST;
            case TIMEOUT, MIN_RNR_TIMER -> value >= 0 && value <= 31;
            case RETRY_CNT, RNR_RETRY -> value >= 0 && value <= 7;
            case DEST_QPN -> value >= 0 && value <= Qpn.MAX;
            default -> true;
        };
        if (!valid) {
            throw new RdmaException(Errno.EINVAL, attribute + " cannot be " + value);
        }
    }

    private static Rule find(QpType type, QpState from, QpState to) {
        if (to == QpState.RESET || (to == QpState.ERR && from != QpState.RESET)) {
            return new Rule(type, from, to, NONE, NONE);
        }
        for (Rule rule : RULES) {
            if (rule.type == type && rule.from == from && rule.to == to) {
                return rule;
            }
        }
        throw new RdmaException(Errno.EINVAL, "a queue pair cannot go from " + from + " to " + to);
    }

    private static Rule rc(QpState from, QpState to, List<QpAttr> required, List<QpAttr> optional) {
        return new Rule(QpType.RC, from, to, required, optional);
    }

    private static Rule ud(QpState from, QpState to, List<QpAttr> required, List<QpAttr> optional) {
        return new Rule(QpType.UD, from, to, required, optional);
    }
}
