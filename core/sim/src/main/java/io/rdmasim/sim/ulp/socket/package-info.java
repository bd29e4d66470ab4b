/** What SDP and rsockets share: listening, connecting through rdma_cm, and telling the process. */
package io.rdmasim.sim.ulp.socket;
