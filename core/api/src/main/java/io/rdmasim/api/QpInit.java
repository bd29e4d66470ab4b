package io.rdmasim.api;

/** ibv_qp_init_attr. */
public record QpInit(QpType type, CompletionQueue sendCq, CompletionQueue recvCq, int maxSend, int maxRecv) {}
