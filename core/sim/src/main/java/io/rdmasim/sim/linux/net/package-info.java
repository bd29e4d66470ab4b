/** Gives real programs sockets and network interfaces. It uses {@code linux} and {@code host}. */
package io.rdmasim.sim.linux.net;
