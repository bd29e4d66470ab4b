/** Enough of TCP for one-way bulk transfers over IPoIB, and netperf. The data is zeros, and is only counted. */
package io.rdmasim.sim.ulp.tcp;
