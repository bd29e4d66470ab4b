/** Reads and writes descriptions of fabrics: the generators' specs, ibnetdiscover's dumps and forwarding tables. */
package io.rdmasim.formats.topology;
