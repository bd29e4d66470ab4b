/** The InfiniBand connection manager, as Linux 6.1's ib_cm behaves. */
package io.rdmasim.sim.host.cm;
