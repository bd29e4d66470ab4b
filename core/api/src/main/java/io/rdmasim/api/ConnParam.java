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
    private boolean srq;

    /** Sets bytes for the peer: at most 56 when connecting and 196 when accepting a connection. */
    public ConnParam privateData(byte[] bytes) {
        privateData = bytes.clone();
        return this;
    }

    /** A copy of the private data. */
    public byte[] privateData() {
        return privateData.clone();
    }

    /** How many of the peer's READs and atomics this side serves at a time. */
    public ConnParam responderResources(int count) {
        responderResources = count;
        return this;
    }

    /** How many of the peer's READs and atomics this side serves at a time; {@link #MOST} by default. */
    public int responderResources() {
        return responderResources;
    }

    /** How many READs and atomics this side has outstanding. */
    public ConnParam initiatorDepth(int count) {
        initiatorDepth = count;
        return this;
    }

    /** How many READs and atomics this side has outstanding; {@link #MOST} by default. */
    public int initiatorDepth() {
        return initiatorDepth;
    }

    /**
     * Sets how often a send that is not acknowledged is retried, from 0 to 7. The active side's count holds for both
     * sides.
     */
    public ConnParam retryCount(int count) {
        retryCount = count;
        return this;
    }

    /** How often a send that is not acknowledged is retried; 7 by default. */
    public int retryCount() {
        return retryCount;
    }

    /** Sets how often the peer may retry a send that finds no receive posted here. 7 means without end. */
    public ConnParam rnrRetryCount(int count) {
        rnrRetryCount = count;
        return this;
    }

    /** How often the peer may retry a send that finds no receive posted here; 7 by default. */
    public int rnrRetryCount() {
        return rnrRetryCount;
    }

    /** Names the queue pair of an id that has none of its own. */
    public ConnParam qpNumber(int number) {
        qpNumber = number;
        return this;
    }

    /** The queue pair's number. In an event it is the peer's. */
    public int qpNumber() {
        return qpNumber;
    }

    /** Sets the flag for end-to-end flow control. It reaches the peer and has no other effect. */
    public ConnParam flowControl(boolean supported) {
        flowControl = supported;
        return this;
    }

    /** Whether the flag for end-to-end flow control is set. */
    public boolean flowControl() {
        return flowControl;
    }

    /** Says whether the queue pair that {@link #qpNumber(int)} names has a shared receive queue. It only informs the peer. */
    public ConnParam srq(boolean shared) {
        srq = shared;
        return this;
    }

    /** Whether the queue pair has a shared receive queue. In an event it is the peer's. */
    public boolean srq() {
        return srq;
    }
}
