/**
 * Models the time that a host's software takes, and the threads that it keeps busy. It uses {@code engine},
 * {@code fabric}, {@code keys} and {@code observe}.
 */
package io.rdmasim.sim.host.os;
