/**
 * The kinds of fault, each a record of its keys with its effect. They may use every layer of the
 * model below the scenario.
 */
package io.rdmasim.sim.scenario.fault;
