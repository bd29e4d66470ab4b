/**
 * Models librdmacm's rsockets, which carry a byte stream in RDMA WRITEs with immediate data. It builds on
 * {@code ulp.socket} and {@code host.verbs}.
 */
package io.rdmasim.sim.ulp.rsocket;
