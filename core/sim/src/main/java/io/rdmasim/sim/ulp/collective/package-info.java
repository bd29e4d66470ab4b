/** Collective operations in the manner of NCCL, and the job that runs them as nccl-tests does. */
package io.rdmasim.sim.ulp.collective;
