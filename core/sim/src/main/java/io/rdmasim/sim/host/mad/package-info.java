/** The management datagrams of a port, as ib_mad handles them: QP 0 and QP 1, agents, retries and RMPP. */
package io.rdmasim.sim.host.mad;
