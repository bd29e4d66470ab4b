/**
 * Holds an adapter's verbs objects and the rules for using them. A {@link io.rdmasim.sim.host.verbs.Transport} makes
 * their packets. Within {@code host} it uses {@code nic}, {@code ethernet} and {@code os}.
 */
package io.rdmasim.sim.host.verbs;
