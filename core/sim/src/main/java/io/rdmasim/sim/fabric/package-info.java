/** Topologies, links, ports with their management agent, and switches. */
package io.rdmasim.sim.fabric;
