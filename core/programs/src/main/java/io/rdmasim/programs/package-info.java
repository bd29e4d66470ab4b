/**
 * Starts real processes under the shim, and talks to them on the model's behalf. It decides nothing that a program can see,
 * except its environment and its folders. It uses {@code sim.linux}.
 */
package io.rdmasim.programs;
