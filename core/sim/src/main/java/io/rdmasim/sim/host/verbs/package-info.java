/** An adapter's objects and the rules for using them. What goes on the wire is the business of a {@link io.rdmasim.sim.host.verbs.Transport}. */
package io.rdmasim.sim.host.verbs;
