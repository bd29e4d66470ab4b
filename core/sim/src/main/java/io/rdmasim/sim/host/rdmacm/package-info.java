/** rdma_cm: resolves addresses and routes, and connects by IP address on top of ib_cm. */
package io.rdmasim.sim.host.rdmacm;
