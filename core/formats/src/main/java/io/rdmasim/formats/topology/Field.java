package io.rdmasim.formats.topology;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.CaseUtils;

/** What a list of cables can say about one end of a cable. Only files that {@code topo} wrote have more than the first three. */
enum Field {
    DEVICE,
    PORT,
    /** Whether the device is a switch or a host. */
    TYPE,
    NODE_DESCRIPTION,
    NODE_GUID,
    /** How many ports the node has. */
    NODE_PORTS,
    /** A switch's LID. */
    NODE_LID,
    /** The node's place in the topology, from which its addresses follow. */
    NODE_INDEX,
    /** The number of a port that has a name. */
    PORT_INDEX,
    PORT_GUID,
    PORT_LID;

    static final List<Field> OF_NODE = List.of(NODE_DESCRIPTION, NODE_GUID, NODE_PORTS, NODE_LID, NODE_INDEX);
    static final List<Field> OF_PORT = List.of(PORT_INDEX, PORT_GUID, PORT_LID);

    /** Returns the field's name as an attribute of Graphviz, such as {@code node_guid}. */
    String attribute() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the field's name as a part of a column's, such as {@code NodeGuid}. */
    String column() {
        return CaseUtils.toCamelCase(name(), true, '_');
    }

    /** Parses this field of an end, which is 0 if it is absent. It throws IllegalArgumentException with the cause. */
    long numberIn(Map<Field, String> fields) {
        String text = fields.getOrDefault(this, "0");
        if (this == NODE_GUID || this == PORT_GUID) {
            if (text.matches("0|0[xX]\\p{XDigit}{1,16}")) {
                return Long.parseUnsignedLong(text.replaceFirst("0[xX]", ""), 16);
            }
            throw new IllegalArgumentException("'" + text + "' is not a GUID, such as 0x0002c90300000010");
        }
        if (!text.matches("\\d{1,9}(\\.0+)?")) {
            throw new IllegalArgumentException("%s must be a whole number, not '%s'".formatted(attribute(), text));
        }
        return new BigDecimal(text).longValue();
    }
}
