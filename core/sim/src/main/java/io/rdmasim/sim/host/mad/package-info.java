/**
 * Handles management datagrams (MADs) as ib_mad does: QP 0 and QP 1, agents, retries and RMPP. It uses the paths of
 * {@code nic}, and {@code engine}, {@code fabric} and {@code wire}.
 */
package io.rdmasim.sim.host.mad;
