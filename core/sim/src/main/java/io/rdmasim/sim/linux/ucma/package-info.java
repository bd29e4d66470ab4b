/** Gives real programs the rdma_cm device. It uses {@code linux} and {@code host}. */
package io.rdmasim.sim.linux.ucma;
