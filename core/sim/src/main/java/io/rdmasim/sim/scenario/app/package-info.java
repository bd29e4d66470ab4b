/**
 * The kinds of app that a scenario can name, each a record of its keys that makes the program for each host. The
 * programs themselves are in {@code sim.apps} and {@code sim.ulp}. This package may use every layer of the model
 * below the scenario.
 */
package io.rdmasim.sim.scenario.app;
