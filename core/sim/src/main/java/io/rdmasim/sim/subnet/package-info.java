/**
 * The subnet manager, its routing engines and the subnet administrator (SA). A running manager discovers and configures
 * the fabric through SMPs. This package uses {@code fabric}, {@code host.mad}, {@code host.nic}, {@code host.sa},
 * {@code engine}, {@code wire}, {@code event}, {@code observe}, {@code keys} and {@code io.rdmasim.api}.
 */
package io.rdmasim.sim.subnet;
