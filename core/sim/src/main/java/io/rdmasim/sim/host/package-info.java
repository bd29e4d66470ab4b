/**
 * Models a machine: {@code Host} and its adapters survive a crash, while {@code Kernel} and the processes do not. It
 * assembles its subpackages, and uses {@code engine}, {@code fabric}, {@code wire}, {@code event}, {@code observe} and
 * {@code keys}.
 */
package io.rdmasim.sim.host;
