/** NVMe over Fabrics: Linux's host with its multipath layer, and a target in the manner of SPDK. */
package io.rdmasim.sim.ulp.nvmeof;
