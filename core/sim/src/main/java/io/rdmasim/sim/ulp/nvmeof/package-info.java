/**
 * Models NVMe over Fabrics: Linux's host with its multipath layer, and a target in the manner of SPDK. Both use
 * {@code rdmacm} and {@code verbs} from {@code host}.
 */
package io.rdmasim.sim.ulp.nvmeof;
