/** librdmacm's rsockets: a byte stream of RDMA WRITEs with immediate data. */
package io.rdmasim.sim.ulp.rsocket;
