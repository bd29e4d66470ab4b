package io.rdmasim.api;

/** ibv_qp. */
public interface QueuePair {
    int number();

    QpState state();

    void modify(QpAttributes attributes);

    void postSend(SendRequest request);

    void postRecv(long wrId, Sge buffer);

    /** Discards posted work without completions. */
    void destroy();
}
