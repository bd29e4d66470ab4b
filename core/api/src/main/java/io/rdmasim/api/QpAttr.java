package io.rdmasim.api;

/** ibv_qp_attr_mask, in the order of its bits. Those that are not numbers have methods of their own in {@link QpAttributes}. */
public enum QpAttr {
    STATE,
    CUR_STATE,
    /** With 1, the move to SQD ends in the event SQ_DRAINED. With 0, it does not. */
    EN_SQD_ASYNC_NOTIFY,
    ACCESS_FLAGS,
    PKEY_INDEX,
    PORT,
    QKEY,
    AV,
    /** The path MTU, in bytes. */
    PATH_MTU,
    TIMEOUT,
    RETRY_CNT,
    RNR_RETRY,
    RQ_PSN,
    MAX_QP_RD_ATOMIC,
    ALT_PATH,
    MIN_RNR_TIMER,
    SQ_PSN,
    MAX_DEST_RD_ATOMIC,
    PATH_MIG_STATE,
    /** The capacity cannot be changed, so no transition accepts this attribute. */
    CAP,
    DEST_QPN
}
