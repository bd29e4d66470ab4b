/**
 * Holds what SDP and rsockets share: listening, connecting through rdma_cm, and calling the process back. It uses
 * {@code host}, with its {@code verbs} and {@code os} packages.
 */
package io.rdmasim.sim.ulp.socket;
