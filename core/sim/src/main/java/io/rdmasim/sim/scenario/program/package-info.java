/** The app that runs a real program: it starts the program, starts it again, and records its output and its end. */
package io.rdmasim.sim.scenario.program;
