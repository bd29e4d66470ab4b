/** The time that a host's software takes, and the threads that it keeps busy. */
package io.rdmasim.sim.host.os;
