/**
 * Models enough of TCP for one-way bulk transfers over {@code ulp.ipoib}, and netperf as an app of {@code host}. The
 * data is zeros, and is only counted.
 */
package io.rdmasim.sim.ulp.tcp;
