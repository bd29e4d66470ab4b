/** The subnet manager and administrator. They know the fabric only through SMPs. */
package io.rdmasim.sim.subnet;
