package io.rdmasim.api;

/** rdma_conn_param. The passive side takes its retry count from the request; each side's RNR count binds the other. */
@SuppressWarnings("ArrayRecordComponent") // Copied by the call that takes it, and never compared.
public record ConnParam(int retryCount, int rnrRetryCount, byte[] privateData) {}
