/**
 * Models the InfiniBand connection manager as Linux 6.1's ib_cm behaves. It sends its messages through {@code mad}, and
 * also uses {@code verbs}, {@code nic} and {@code os}.
 */
package io.rdmasim.sim.host.cm;
