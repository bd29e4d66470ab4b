package io.rdmasim.formats.topology;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.Topology;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A switch or a host of a {@link CableList}, as far as the lines that were read describe it. */
final class Device {
    /** The description that rdma-ndd gives an adapter: its host's name, and then its device's. */
    private static final Pattern ADAPTER =
            Pattern.compile("(?i)\\S+ (mlx\\d|hca|hfi|qib|mthca|ib[ops\\d]|roce|irdma|bnxt_re|rdma|nic)\\S*");

    /** The words around a port's number, as in "Port 21", and a spreadsheet's decimals after it. */
    private static final Pattern NUMBERED = Pattern.compile("(?i)(?:(?:ib )?port[ _]?)?0*(\\d[\\d/]*)(?:[.,]0+)?");

    /** A whole number in a column that a spreadsheet formats as scientific. */
    private static final Pattern SCIENTIFIC = Pattern.compile("\\d(?:[.,]\\d{1,15})?[eE]\\+0?\\d");

    private static final Pattern SWITCH_PORT = Pattern.compile("(?i)(swp|ethernet|blade_)\\d.*");
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final Pattern ENDS_IN_NUMBER = Pattern.compile("(\\p{Alpha}*)(\\d{1,3})");

    /** A cabled port. Its number is 0 until it is settled, and its name is empty if the file gives none. */
    static final class Port {
        final Device device;
        final String name;
        int number;
        long guid;
        int lid;

        private Port(Device device, String name) {
            this.device = device;
            this.name = name;
        }
    }

    final int line;
    /** The text by which the file refers to the device. */
    final String label;
    /** Each cabled port, with the port at the other end. */
    final Map<Port, Port> peers = new LinkedHashMap<>();

    final Map<Field, String> fields = new EnumMap<>(Field.class);
    String name = "";

    @Nullable
    Role role;

    private final Map<String, Port> byName = new HashMap<>();

    Device(int line, String label) {
        this.line = line;
        this.label = label;
    }

    /** Returns the port of this name. Each port without a name is a new one. */
    Port port(String written) {
        // An NDT file repeats a host's name before that of its interface.
        String own = written.startsWith(label + " ") ? written.substring(label.length() + 1) : written;
        Matcher numbered = NUMBERED.matcher(withPlainDigits(own));
        String portName = numbered.matches() ? numbered.group(1) : own.replaceAll("[^\\p{L}\\p{N}_./-]+", "_");
        return portName.isEmpty()
                ? new Port(this, "")
                : byName.computeIfAbsent(portName, unused -> new Port(this, portName));
    }

    /** Tells whether a port has a name that only a switch gives it, such as {@code swp1}. */
    boolean hasSwitchPort() {
        return byName.keySet().stream().anyMatch(SWITCH_PORT.asMatchPredicate());
    }

    /** Tells whether the label describes one adapter of a machine, as {@code node7 mlx5_1} does. */
    boolean isLabelledAsAdapter() {
        return ADAPTER.matcher(label).matches();
    }

    /** Tells whether the device is a host whose ports may each be an adapter. */
    boolean isWholeMachine() {
        return role == Role.HOST && !isLabelledAsAdapter() && !fields.containsKey(Field.NODE_DESCRIPTION);
    }

    Stream<Device> neighbours() {
        return peers.values().stream().map(port -> port.device);
    }

    /** Returns the cabled ports by name, with swp2 before swp10. Those without a name follow, in the order of the file. */
    List<Port> sortedPorts() {
        Map<Port, String> keys = peers.keySet().stream()
                .collect(Collectors.toMap(
                        port -> port,
                        port -> DIGITS.matcher(port.name)
                                .replaceAll(number -> "0"
                                                .repeat(Math.max(
                                                        0, 10 - number.group().length()))
                                        + number.group())));
        return peers.keySet().stream()
                .sorted(Comparator.comparing((Port port) -> port.name.isEmpty())
                        .thenComparing(port -> requireNonNull(keys.get(port))))
                .toList();
    }

    /**
     * Numbers the cabled ports. A port that is called by a number keeps it, and so does a switch's port whose name ends
     * in one, as swp7 does. The others take the lowest numbers that are free.
     */
    void numberPorts() {
        List<Port> ports = sortedPorts();
        BitSet taken = new BitSet();
        taken.set(0);
        ports.forEach(port -> taken.set(port.number));
        for (Port port : ports) {
            Matcher match = ENDS_IN_NUMBER.matcher(port.name);
            int wanted =
                    match.matches() && (role == Role.SWITCH || match.group(1).isEmpty())
                            ? Integer.parseInt(match.group(2))
                            : 0;
            if (port.number == 0 && wanted <= Topology.MAX_PORTS && !taken.get(wanted)) {
                port.number = wanted;
                taken.set(wanted);
            }
        }
        for (Port port : ports) {
            if (port.number == 0) {
                port.number = taken.nextClearBit(0);
                taken.set(port.number);
            }
        }
    }

    /** Rewrites full-width digits and scientific notation, so that a number is known as one. */
    private static String withPlainDigits(String text) {
        String plain = Normalizer.normalize(text, Normalizer.Form.NFKC);
        return SCIENTIFIC.matcher(plain).matches() ? new BigDecimal(plain.replace(',', '.')).toPlainString() : plain;
    }
}
