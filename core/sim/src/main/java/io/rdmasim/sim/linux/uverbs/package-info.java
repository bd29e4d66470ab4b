/** Gives real programs the verbs devices. It uses {@code linux} and {@code host}. */
package io.rdmasim.sim.linux.uverbs;
