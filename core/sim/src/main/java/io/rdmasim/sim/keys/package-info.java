/**
 * The annotations and value types with which a record declares keys of a scenario. It uses no other package of the
 * model. The binder that fills such records is in {@code io.rdmasim.formats.binding}.
 */
package io.rdmasim.sim.keys;
