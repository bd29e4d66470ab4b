package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.QpAttr;

/** The attributes of a queue pair that are numbers. There may be millions of QPs, so each has the width that it needs. */
public abstract sealed class QpContext extends Handle permits Qp {
    private int qkey;
    private int rqPsn;
    private int sqPsn;
    private int destQpn;
    private int sqdAsyncNotify;
    private short portNumber;
    private short pkeyIndex;
    private short pathMtu;
    private short maxRdAtomic;
    private short maxDestRdAtomic;
    private byte accessFlags;
    private byte timeout;
    private byte retryCount;
    private byte rnrRetry;
    private byte minRnrTimer;

    QpContext(Pd pd) {
        super(pd.context, Resource.QP, pd);
    }

    public final int destQpn() {
        return destQpn;
    }

    public final int portNumber() {
        return portNumber;
    }

    public final int pkeyIndex() {
        return pkeyIndex;
    }

    public final int pathMtu() {
        return pathMtu;
    }

    public final int accessFlags() {
        return accessFlags;
    }

    public final int timeout() {
        return timeout;
    }

    public final int sqPsn() {
        return sqPsn;
    }

    public final int get(QpAttr attribute) {
        return switch (attribute) {
            case QKEY -> qkey;
            case RQ_PSN -> rqPsn;
            case SQ_PSN -> sqPsn;
            case DEST_QPN -> destQpn;
            case PORT -> portNumber;
            case PKEY_INDEX -> pkeyIndex;
            case PATH_MTU -> pathMtu;
            case MAX_QP_RD_ATOMIC -> maxRdAtomic;
            case MAX_DEST_RD_ATOMIC -> maxDestRdAtomic;
            case ACCESS_FLAGS -> accessFlags;
            case TIMEOUT -> timeout;
            case RETRY_CNT -> retryCount;
            case RNR_RETRY -> rnrRetry;
            case MIN_RNR_TIMER -> minRnrTimer;
            case EN_SQD_ASYNC_NOTIFY -> sqdAsyncNotify;
            case STATE, CUR_STATE, AV, ALT_PATH, PATH_MIG_STATE, CAP -> throw noNumber(attribute);
        };
    }

    /** Stores a value that has passed {@link QpTransitions#checkValues}. */
    final void set(QpAttr attribute, int value) {
        switch (attribute) {
            case QKEY -> qkey = value;
            case RQ_PSN -> rqPsn = value;
            case SQ_PSN -> sqPsn = value;
            case DEST_QPN -> destQpn = value;
            case PORT -> portNumber = (short) value;
            case PKEY_INDEX -> pkeyIndex = (short) value;
            case PATH_MTU -> pathMtu = (short) value;
            case MAX_QP_RD_ATOMIC -> maxRdAtomic = (short) value;
            case MAX_DEST_RD_ATOMIC -> maxDestRdAtomic = (short) value;
            case ACCESS_FLAGS -> accessFlags = (byte) value;
            case TIMEOUT -> timeout = (byte) value;
            case RETRY_CNT -> retryCount = (byte) value;
            case RNR_RETRY -> rnrRetry = (byte) value;
            case MIN_RNR_TIMER -> minRnrTimer = (byte) value;
            case EN_SQD_ASYNC_NOTIFY -> sqdAsyncNotify = value;
            case STATE, CUR_STATE, AV, ALT_PATH, PATH_MIG_STATE, CAP -> throw noNumber(attribute);
        }
    }

    private static IllegalArgumentException noNumber(QpAttr attribute) {
        return new IllegalArgumentException(attribute + " is not a number");
    }
}
