/**
 * A scenario as plain records ({@code ScenarioSpec}), the same with every name resolved ({@code Scenario}), and the
 * building of shards from it. It is the top layer of the model, and may use all the others.
 */
package io.rdmasim.sim.scenario;
