/** Gives real programs the verbs devices. It uses {@code linux}, {@code linux.net} and {@code host}. */
package io.rdmasim.sim.linux.uverbs;
