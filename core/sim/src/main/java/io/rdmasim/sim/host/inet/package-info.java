/**
 * Models a machine's end of the management network: TCP between machines and over loopback, by which programs find each
 * other before they use RDMA. It sends the segments of {@code wire} from a node of {@code fabric}, but over no cable.
 */
package io.rdmasim.sim.host.inet;
