package io.rdmasim.api;

/** ibv_qp_cap. */
public record QpCapacity(int maxSend, int maxRecv, int maxSendSge, int maxRecvSge, int maxInlineData) {
    /** One buffer for each request, and no inline data. */
    public static QpCapacity of(int maxSend, int maxRecv) {
        return new QpCapacity(maxSend, maxRecv, 1, 1, 0);
    }
}
