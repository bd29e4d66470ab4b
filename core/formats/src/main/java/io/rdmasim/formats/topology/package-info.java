/**
 * Reads and writes descriptions of fabrics: formulas, topology files and forwarding tables. {@code TopologyFile}
 * recognises a file's format. The dumps of InfiniBand's tools go straight into a {@code Dump}, which checks that their
 * lines agree. Formats that call devices by name first go into a {@code CableList}, which fills in what they leave out.
 */
package io.rdmasim.formats.topology;
