/** The built-in workloads. They use nothing but {@code io.rdmasim.api}. */
package io.rdmasim.sim.apps;
