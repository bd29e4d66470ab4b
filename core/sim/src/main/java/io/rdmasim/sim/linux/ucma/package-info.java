/** Gives real programs the rdma_cm device. It uses {@code linux}, {@code linux.uverbs} and {@code host}. */
package io.rdmasim.sim.linux.ucma;
