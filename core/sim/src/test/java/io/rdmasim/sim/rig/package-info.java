/**
 * What the model's tests are written with. {@code Parts} describes a scenario in Java, {@code Rig} runs it on one shard
 * and keeps its events and packets, and {@code Peer} is a queue pair that a test brings up by hand.
 */
package io.rdmasim.sim.rig;
