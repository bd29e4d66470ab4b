/** A scenario with every name resolved, and the building of shards from it. */
package io.rdmasim.sim.scenario;
