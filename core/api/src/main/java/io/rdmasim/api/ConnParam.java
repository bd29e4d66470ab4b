package io.rdmasim.api;

/** rdma_conn_param. The call that takes one reads it at once, so it may be changed and used again. */
public final class ConnParam {
    /** As a number of READs and atomics: the device's limit, or on the passive side what the peer asked for. */
    public static final int MOST = 0xff;

    private byte[] privateData = {};
    private int responderResources = MOST;
    private int initiatorDepth = MOST;
    private int retryCount = 7;
    private int rnrRetryCount = 7;
    private int qpNumber;
    private boolean flowControl;

    public ConnParam privateData(byte[] bytes) {
        privateData = bytes.clone();
        return this;
    }

    public byte[] privateData() {
        return privateData.clone();
    }

    /** How many of the peer's READs and atomics this side serves at a time. */
    public ConnParam responderResources(int count) {
        responderResources = count;
        return this;
    }

    public int responderResources() {
        return responderResources;
    }

    /** How many READs and atomics this side has outstanding. */
    public ConnParam initiatorDepth(int count) {
        initiatorDepth = count;
        return this;
    }

    public int initiatorDepth() {
        return initiatorDepth;
    }

    /** For both sides: the passive side's is ignored. 7 by default. */
    public ConnParam retryCount(int count) {
        retryCount = count;
        return this;
    }

    public int retryCount() {
        return retryCount;
    }

    /** Binds the peer's sends. 7, which is endless, by default. */
    public ConnParam rnrRetryCount(int count) {
        rnrRetryCount = count;
        return this;
    }

    public int rnrRetryCount() {
        return rnrRetryCount;
    }

    /** For an id without a queue pair of its own. */
    public ConnParam qpNumber(int number) {
        qpNumber = number;
        return this;
    }

    public int qpNumber() {
        return qpNumber;
    }

    /** Reaches the peer and has no other effect. */
    public ConnParam flowControl(boolean supported) {
        flowControl = supported;
        return this;
    }

    public boolean flowControl() {
        return flowControl;
    }
}
