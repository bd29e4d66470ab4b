/**
 * Schedules real programs' threads in simulated time, and implements the calls on processes, futexes, signals and clocks.
 * {@code Job} starts a program. It uses {@code linux}, its other subpackages, and {@code host}.
 */
package io.rdmasim.sim.linux.task;
