/**
 * Models rdma_cm and librdmacm, which resolve addresses and routes and connect by IP address. It builds on {@code cm}
 * and {@code verbs}, and resolves through {@code sa} on InfiniBand and {@code ethernet} on RoCE.
 */
package io.rdmasim.sim.host.rdmacm;
