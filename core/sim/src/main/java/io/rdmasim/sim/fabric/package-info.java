/**
 * Topologies, links, ports with their management agents, and InfiniBand switches. This package uses {@code engine},
 * {@code wire}, {@code event}, {@code observe}, {@code keys} and {@code io.rdmasim.api}.
 */
package io.rdmasim.sim.fabric;
